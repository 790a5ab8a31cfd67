import numpy as np

from tests.support.drift import drawn, observed, stored
from wellworn.drift.patterns import Pattern
from wellworn.drift.stream import DAYS_FOR_A_TASK, Stream


def after(*traffic):
    stream = Stream()
    for fingerprints in traffic:
        stream.recent.extend(fingerprints)
    return stream


def findings(stream, fingerprints, patterns, stride=5):
    for start in range(0, len(fingerprints), stride):
        stream.recent.extend(fingerprints[start : start + stride])
        yield stream.look(patterns)


def test_an_unchanged_stream_raises_no_alarm():
    verdicts = [each.verdict for each in findings(Stream(), observed("ring", 500), stored("ring", "varied"))]
    assert verdicts == ["insufficient"] + ["known"] * 99


def test_one_request_sent_again_and_again_is_no_pattern():
    stream, [odd] = after(observed("uniform", 120)), drawn("grid", 1)
    assert sum(stream.add(odd) is not None for _ in range(200)) == 1
    assert stream.look(stored("uniform", "varied")).verdict == "known"


def test_a_sudden_change_is_found_and_handed_over_clean():
    patterns, new = stored("uniform", "varied"), observed("explosion", 120)
    assert after(observed("uniform", 120), new[:20]).look(patterns).verdict == "new"
    strangers = set(after(observed("uniform", 120), new[:40]).look(patterns).strangers)
    assert len(strangers & set(new)) >= DAYS_FOR_A_TASK
    assert len(strangers - set(new)) <= 2


def test_a_registered_pattern_is_known_and_so_is_the_return_of_the_old_one():
    patterns, old, new = stored("uniform", "varied"), observed("uniform", 120), observed("ring", 120)
    stream = after(old[:60], new[:35])
    patterns.append(Pattern("harbour", stream.look(patterns).strangers))
    later = list(findings(stream, new[35:] + old[60:], patterns))
    assert {each.verdict for each in later} == {"known"}
    assert (later[5].nearest_task, later[-1].nearest_task) == ("harbour", "uniform")


def test_days_that_grow_by_a_stop_every_fifty_requests_are_found():
    growing = [each for size in range(30, 42) for each in observed("uniform", 50, size, seed=size)]
    found = list(findings(Stream(), growing, stored("uniform", "varied"), stride=50))
    assert (found[0].verdict, found[-1].verdict) == ("known", "new")
    assert "as many stops" in found[-1].summary


def test_a_pattern_that_creeps_in_is_found_before_it_is_half_the_traffic():
    is_new = np.random.default_rng(0).random(240) < np.linspace(0, 0.5, 240)
    old, new = iter(observed("uniform", 240)), iter(observed("grid", 120))
    finding = after([next(new if each else old) for each in is_new]).look(stored("uniform", "varied"))
    assert finding.verdict == "new"
    assert set(finding.strangers) <= set(observed("grid", 120))
