"""The named sets of node features, and what each column is."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from gcnviz.graph import language_model, paper_features, surface_features
from gcnviz.structure.amino_acids import NAMES
from gcnviz.structure.protein import Protein

FEATURE_VERSION = 1  # checkpoints and caches record it; raise it when any value changes


@dataclass(frozen=True)
class FeatureGroup:
    name: str
    compute: Callable[[Protein], np.ndarray]
    columns: tuple[str, ...]
    reach: str = ""  # how far it looks beyond the residue itself, in words
    weight: float = 1.0  # the spread that each column is standardised to

    def values(self, protein: Protein) -> np.ndarray:
        if self.name not in protein.derived:
            protein.derived[self.name] = self.compute(protein).astype(np.float32)
        found: np.ndarray = protein.derived[self.name]
        return found


_ACIDS = NAMES[:-1]
_IDENTITY = FeatureGroup("residue type", paper_features.identity, tuple(f"is {a}" for a in _ACIDS))
_PROFILE = FeatureGroup(
    "ESM-2 profile",
    language_model.profile,
    tuple(f"ESM-2 log p({acid})" for acid in _ACIDS),
    "the whole chain",
)
_EMBEDDING = FeatureGroup(
    "ESM-2 embedding",
    language_model.embedding,
    tuple(f"ESM-2 dimension {i}" for i in range(language_model.WIDTH)),
    "the whole chain",
    weight=0.3,  # or its 480 columns would drown the rest, and be memorised
)
_LOCAL = (
    FeatureGroup("exposure", paper_features.exposure, ("relative exposure",), "7 Å"),
    FeatureGroup("depth", paper_features.depth, ("mean depth", "CA depth"), "10 Å"),
    FeatureGroup(
        "protrusion",
        paper_features.protrusion,
        tuple(
            f"protrusion {statistic}"
            for statistic in (
                "mean",
                "spread",
                "side-chain mean",
                "side-chain spread",
                "max",
                "min",
            )
        ),
        "12 Å",
    ),
    FeatureGroup("hydrophobicity", paper_features.hydrophobicity, ("hydrophobicity",)),
)
_HALF_SPHERES = FeatureGroup(
    "half spheres",
    paper_features.half_spheres,
    tuple(f"{acid} {side}" for side in ("above", "below") for acid in _ACIDS),
    "11 Å",
)
_SURFACE = (
    FeatureGroup(
        "surface chemistry",
        surface_features.chemistry,
        tuple(f"exposed {name}" for name in surface_features.ATOM_CLASSES),
        "7 Å",
    ),
    FeatureGroup(
        "surroundings",
        surface_features.surroundings,
        tuple(
            f"{name} within {scale} Å"
            for scale in surface_features.SCALES
            for name in surface_features.SHAPE_MEASURES + surface_features.PATCH_MEASURES
        ),
        "52 Å",
    ),
    FeatureGroup(
        "backbone", surface_features.backbone, surface_features.BACKBONE_MEASURES, "the whole chain"
    ),
)

FEATURE_SETS: dict[str, tuple[FeatureGroup, ...]] = {
    "paper": (_IDENTITY, *_LOCAL, _HALF_SPHERES),
    "paper-esm": (_PROFILE, *_LOCAL, _HALF_SPHERES),
    "structure": (_IDENTITY, *_LOCAL, *_SURFACE),
    "esm": (_IDENTITY, *_LOCAL, *_SURFACE, _PROFILE, _EMBEDDING),
}


def feature_names(features: str) -> list[str]:
    return [column for group in FEATURE_SETS[features] for column in group.columns]


def column_weights(features: str) -> list[float]:
    return [group.weight for group in FEATURE_SETS[features] for _ in group.columns]


def language_columns(features: str) -> list[bool]:
    return [g in (_PROFILE, _EMBEDDING) for g in FEATURE_SETS[features] for _ in g.columns]


def needs_language_model(features: str) -> bool:
    return _PROFILE in FEATURE_SETS[features]


def node_features(protein: Protein, features: str, device: str = "cpu") -> np.ndarray:
    if needs_language_model(features):
        language_model.embed(protein, device)
    return np.hstack([group.values(protein) for group in FEATURE_SETS[features]])
