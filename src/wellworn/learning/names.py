"""The lifelong methods by name, for callers that must not import torch."""

_SERVED = {
    "llr-bc": "llr_bc:LLRBC",
    "fine-tuning": "fine_tuning:FineTuning",
    "ewc": "ewc:EWC",
    "libog": "libog:LiBOG",
    "online-ewc": "online_ewc:OnlineEWC",
    "si": "si:SynapticIntelligence",
    "mas": "mas:MAS",
    "lwf": "lwf:LwF",
    "der++": "der:DERPlusPlus",
    "a-gem": "a_gem:AGEM",
    "clear": "clear:CLEAR",
    "generative-replay": "generative_replay:GenerativeReplay",
    "progress-compress": "progress_compress:ProgressCompress",
}
_FOR_EXPERIMENTS = {
    "restart": "restart:Restart",
    "li-inter": "li:LiInter",
    "li-intra": "li:LiIntra",
    "feng": "feng:Feng",
    "packnet": "packnet:PackNet",
    "progressive": "progressive:Progressive",
    "masks": "masks:Masks",
    "adapters": "adapters:Adapters",
    "hypernetwork": "hypernetwork:Hypernetwork",
    "policy-consolidation": "policy_consolidation:PolicyConsolidation",
    "joint": "joint:Joint",
}

METHODS = {
    **{name: f"wellworn.learning.methods.{place}" for name, place in _SERVED.items()},
    **{name: f"wellworn.experiment.methods.{place}" for name, place in _FOR_EXPERIMENTS.items()},
}

METHOD_NAMES = tuple(_SERVED)
"""Those that the service takes: each carries one policy of fixed shape on, and needs no generator of old tasks."""
