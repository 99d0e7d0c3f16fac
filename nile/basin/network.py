"""Which part of a river lies above which."""

from collections.abc import Sequence

import numpy as np

from nile.basin.parts import Dam, District, Gauge, Part
from nile.units import MONTH_SECONDS, Floats


class Network:
    """A tree: every part flows into one later part, and the last one into the sea."""

    def __init__(self, river: Sequence[Part]) -> None:
        self._river = river
        self.index = {part.name: index for index, part in enumerate(river)}
        self.target = [
            self.index[part.flows_into] if part.flows_into else index + 1 for index, part in enumerate(river)
        ]
        """By part: the index of the one that it flows into."""
        self._natural_m3s = np.zeros((len(river) + 1, 12))
        for index, part in enumerate(river):
            if part.kind == "inflow" and not part.left_out:
                self._natural_m3s[index] += part.mean_m3s
            kept = 1 - part.loss_fraction if part.kind == "reach" and not part.left_out else 1
            self._natural_m3s[self.target[index]] += kept * self._natural_m3s[index]
        self._reserved_m3s = self._reserved_flows_m3s()

    def natural_m3s(self, part: Part) -> Floats:
        """By month: the mean flow that would arrive there with no dam and no use, and no delay."""
        return self._natural_m3s[self.index[part.name]]

    def below(self, part: Part) -> list[Part]:
        """The parts that its water passes, in order."""
        passed, index = [], self.target[self.index[part.name]]
        while index < len(self._river):
            passed.append(self._river[index])
            index = self.target[index]
        return [each for each in passed if not each.left_out]

    def feeders(self, part: Part) -> list[Part]:
        """The parts that flow straight into it, the largest first."""
        own = self.index[part.name]
        found = [each for each, target in zip(self._river, self.target, strict=True) if target == own]
        return sorted(found, key=lambda each: -self.natural_m3s(each) @ MONTH_SECONDS)

    def served_by(self, dam: Dam) -> list[District]:
        """The districts of the dam's own country that lie below it."""
        return [part for part in self.below(dam) if part.kind == "district" and part.country == dam.country]

    def down_to_next_dam(self, dam: Dam) -> list[District]:
        """The districts between this dam and the next, of any country."""
        districts = []
        for part in self.below(dam):
            if part.kind == "dam":
                break
            if part.kind == "district":
                districts.append(part)
        return districts

    def reserved_m3s(self, part: Dam | District) -> float:
        """What it must leave in the river for a gauge below."""
        return self._reserved_m3s.get(part.name, 0.0)

    def _reserved_flows_m3s(self) -> dict[str, float]:
        """A least flow binds the gauge's own country, up the main stem."""
        reserved: dict[str, float] = {}
        for gauge in self._river:
            if not isinstance(gauge, Gauge) or gauge.left_out:
                continue
            feeders = self.feeders(gauge)
            while feeders:
                part = feeders[0]
                if isinstance(part, Dam | District) and part.country == gauge.country:
                    reserved[part.name] = max(reserved.get(part.name, 0.0), gauge.least_flow_m3s)
                feeders = self.feeders(part)
        return reserved
