// The clock of a search, and its way to be stopped from outside.
#pragma once

#include <atomic>
#include <chrono>
#include <ctime>
#include <functional>
#include <thread>
#include <utility>

#include "search/settings.hpp"

namespace search {

struct Cancelled {};

class Watch {
public:
    // `is_cancelled` may be slow, and is asked only by the thread that makes the watch.
    explicit Watch(std::function<bool()> is_cancelled) : is_cancelled(std::move(is_cancelled)) {}

    // The seconds since the watch was made. Throws `Cancelled`, in every thread, once the caller has said so.
    double read() {
        const double elapsed = std::chrono::duration<double>(Clock::now() - began).count();
        if (std::this_thread::get_id() == owner && elapsed >= next_question) {
            next_question = elapsed + BETWEEN_QUESTIONS;
            if (!cancelled && is_cancelled()) cancelled = true;
        }
        if (cancelled) throw Cancelled{};
        return elapsed;
    }

    // The same in the time that its thread has had a core. Only that thread may ask.
    // A busy machine's cores are slower too, so the time counts for less if the thread has had to wait for it.
    double read_core() {
        const double elapsed = read();
        const double had = core_time() - core_began;
        return had * (had < BUSY_SHARE * elapsed ? WORTH_WHEN_BUSY : 1);
    }

    // Whether looking for room for orders must end.
    bool is_past(const Budget& budget) {
        const double elapsed = read();
        return elapsed > budget.most_seconds || (elapsed > budget.core_seconds && read_core() > budget.core_seconds);
    }

private:
    static double core_time() {
        timespec time;
        clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
        return double(time.tv_sec) + 1e-9 * double(time.tv_nsec);
    }

    using Clock = std::chrono::steady_clock;
    static constexpr double BETWEEN_QUESTIONS = 0.05;
    static constexpr double BUSY_SHARE = 0.9;
    static constexpr double WORTH_WHEN_BUSY = 0.5;

    const std::function<bool()> is_cancelled;
    const Clock::time_point began = Clock::now();
    const double core_began = core_time();
    const std::thread::id owner = std::this_thread::get_id();
    double next_question = BETWEEN_QUESTIONS;
    std::atomic<bool> cancelled = false;
};

}  // namespace search
