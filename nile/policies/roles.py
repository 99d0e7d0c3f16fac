"""Which of a basin's dams a policy means. The basin may have been edited since the policy was made."""

import math
from difflib import get_close_matches

from nile.basin.parts import Dam
from nile.basin.schema import Basin
from nile.errors import InputError
from nile.language import later
from nile.policies.form import Form
from nile.units import MCM


def dams_meant(form: Form, basin: Basin) -> dict[str, Dam]:
    """By the policy's names for them. A dam that the basin has dropped or left out is not among them."""
    known = {part.name: part for part in basin.river if isinstance(part, Dam)}
    meant = {name: known[name] for name in form.dams if name in known}
    missing = [name for name in form.dams if name not in known]
    spare = [dam for dam in known.values() if dam.name not in meant and dam.rule_curve_m is None]
    if missing and spare:
        meant |= zip(missing, spare, strict=False)
        places = [basin.network.index[meant[name].name] for name in form.dams if name in meant]
        is_same_river = len(missing) < len(form.dams) or _has_same_sizes(form, meant)
        is_understood = len(missing) == len(spare) and places == sorted(places) and is_same_river
    else:
        spellings = [word.casefold() for dam in known.values() for word in (dam.name, dam.label)]
        is_misspelt = any(get_close_matches(name.casefold(), spellings, cutoff=0.7) for name in missing)
        is_understood = not missing or (bool(meant) and not (is_misspelt and form.family == "rule"))
    if not is_understood:
        raise InputError(f"this needs the dam {missing[0]}, but {basin.name} has {', '.join(known) or 'none'}")
    return {name: dam for name, dam in meant.items() if not dam.left_out}


def _has_same_sizes(form: Form, meant: dict[str, Dam]) -> bool:
    sizes_m3 = form.wiring.storage_scales_m3 if form.wiring else {}
    return bool(sizes_m3) and all(
        name in meant and math.isclose(storage_scale_m3(meant[name]), size_m3) for name, size_m3 in sizes_m3.items()
    )


def storage_scale_m3(dam: Dam) -> float:
    return (dam.storage_scale_mcm or dam.capacity_mcm) * MCM


def notes_on_dams(form: Form, basin: Basin) -> list[str]:
    """What was assumed so that the policy runs on this basin."""
    meant, notes = dams_meant(form, basin), []
    known = {part.name for part in basin.river if isinstance(part, Dam)}
    for name in form.dams:
        if name in meant and meant[name].name != name:
            notes.append(
                later("{dam} is taken to be the dam that was called {name}.").format(dam=meant[name].name, name=name)
            )
        elif name not in meant and name not in known:
            notes.append(
                later("{basin} has no dam {name}, so what concerns it is left out.").format(basin=basin.name, name=name)
            )
    return notes
