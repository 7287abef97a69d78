"""From a recipe to a calibrated model."""

import hashlib
import json
from dataclasses import replace

from tqdm.auto import tqdm

from gcnviz.nn.checkpoint import Model, load_checkpoint, save_model
from gcnviz.nn.devices import pick_device
from gcnviz.nn.network import PairNetwork
from gcnviz.storage import PathLike, check_output
from gcnviz.training.benchmark import Benchmark
from gcnviz.training.calibrate import calibrate
from gcnviz.training.evaluate import score
from gcnviz.training.loop import feature_statistics, fit, logits_of
from gcnviz.training.recipe import Recipe
from gcnviz.training.samples import load_samples


def train(
    recipe: Recipe, benchmark: Benchmark, out: PathLike, device: str = "auto", progress: bool = True
) -> Model:
    """Train, calibrate and save. An interrupted run resumes after its last finished network."""
    target, place = check_output(out), pick_device(device)
    architecture, codes = recipe.architecture, recipe.codes
    samples = load_samples(benchmark, codes, architecture, place, progress=progress)
    trained_on = recipe.trained_on
    statistics = feature_statistics(
        [s for s in samples if s.code in trained_on], architecture.features
    )
    conformations = {sample.code: [sample] for sample in samples}
    unbound = [code for code in trained_on if recipe.bound and benchmark.has(code, "u")]
    for sample in load_samples(benchmark, unbound, architecture, place, True, progress):
        conformations[sample.code].append(sample)

    stamp = hashlib.sha256(json.dumps(recipe.record()).encode()).hexdigest()[:8]
    rounds = recipe.held_out + [[]] * recipe.refit
    parts = [target.with_name(f".{target.stem}-{stamp}-{k}") for k in range(len(rounds))]
    networks, unseen = [], []
    epochs = recipe.schedule.epochs
    with tqdm(
        desc="training", total=epochs * len(parts), unit="epoch", disable=not progress
    ) as bar:

        def on_epoch(loss: float) -> None:
            bar.set_postfix(loss=f"{loss:.3f}", refresh=False)
            bar.update()

        for k, (held, part) in enumerate(zip(rounds, parts, strict=True)):
            if part.exists():
                network = load_checkpoint(part, place).network
                bar.update(epochs)
            else:
                kept = [[conformations[c] for c in f if c not in held] for f in recipe.families]
                schedule = replace(recipe.schedule, seed=recipe.schedule.seed + 1000 * k)
                network = fit(architecture, schedule, kept, statistics, on_epoch)
                save_model(Model(part.name, network), part)
            networks.append(network)
            unseen += [
                (s.code, logits_of(network, s).cpu(), s.contacts) for s in samples if s.code in held
            ]
    # Users bring unbound structures, and bound ones are easier.
    unseen = [row for row in unseen if benchmark.has(row[0], "u")] or unseen
    calibration = calibrate([(logits, contacts) for _, logits, contacts in unseen])
    card = {
        "recipe": recipe.record(),
        "held_out": score(unseen, calibration),
        "training": {c: benchmark.sequences(c) for c in trained_on},
    }
    model = Model(
        target.stem,
        PairNetwork.joined(networks[-1:] if recipe.refit else networks),
        calibration,
        card,
        target,
    )
    save_model(model, target)
    for part in parts:
        part.unlink()
    return model
