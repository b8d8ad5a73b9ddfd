"""From the blueprint of a trained model, and more examples, to one that has learnt from those too."""

import shutil
from pathlib import Path

import torch

from askance._errors import InputError
from askance._values import Listener
from askance_packs._blueprint import read_blueprint
from askance_packs.forge import _selector, _train
from askance_packs.forge._card import CARD, tuning_text
from askance_packs.forge._draft import drafting
from askance_packs.forge._examples import has_passages, read_examples, read_passages
from askance_packs.forge._lora import Adapted, Settings
from askance_packs.forge._trained import Trained


def tune_blueprint(
    folder: Path, file: Path, target: Path, settings: Settings, listener: Listener
) -> _selector.Figures | _train.Figures:
    """The adapter gains the new update, and the head's new weights."""
    if target == folder:
        raise InputError(f"Tuning would overwrite {folder}.\nName a new folder.")
    role = read_blueprint(folder).role
    with_units = role == "select" or (role == "critique" and has_passages(file))
    with drafting(target) as draft:
        torch.manual_seed(settings.seed)
        model = Trained(folder, ("select", "critique", "clarify"), "tuned", with_units=with_units)
        network = Adapted(model.encoder, model.head, settings.rank, settings.frozen)
        common = (network, model.tokenizer, model.blueprint.card.token_limit, settings, listener)
        probes, figures, table = (
            _selector.fit(read_passages(file), *common)
            if with_units or model.had_units
            else _train.fit(read_examples(file), *common)
        )
        for weight, up, down in network.updates():
            model.add(model.names[weight], up, down)
        learnt = (each for each in model.head.parameters() if each.requires_grad)
        model.tensors |= {model.names[each]: each.detach().numpy() for each in learnt}
        shutil.copytree(folder, draft, dirs_exist_ok=True, copy_function=shutil.copyfile)
        model.write(draft, probes)
        if model.has_new_head:
            model.write_graphs(folder, draft)
        with (draft / CARD).open("a", encoding="utf-8") as card:
            card.write(tuning_text(file, settings, table))
    return figures
