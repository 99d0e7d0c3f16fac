"""The presets with and without a drought, what written rules give up against learned policies, and their speed."""

from functools import partial
from pathlib import Path

from measure import median_s

from nile.basin.scenario import Scenario, load_scenario
from nile.basin.stresses import stress_named, under_stress
from nile.fronts.evaluation import evaluate, simulator_for
from nile.fronts.files import load_front
from nile.fronts.quality import QualityScale, coverage
from nile.fronts.rules import preset_rules

FIXTURES = Path(__file__).parent.parent / "tests" / "fixtures"
COLUMNS = {
    "egypt_deficit_bcm": ("Egypt's shortage, BCM a year", ".2f"),
    "had_low_fraction": ("Months with Aswan under 159 m", ".0%"),
    "sudan_deficit_bcm": ("Sudan's shortage, BCM a year", ".2f"),
    "sennar_peak_flow_m3s": ("Peak below Sennar, m³/s", ",.0f"),
    "ethiopia_energy_twh": ("Ethiopia's energy, TWh a year", ".2f"),
    "ethiopia_firm_power_mw": ("Its firm power, MW", ",.0f"),
}

scenario = load_scenario()
drought = Scenario.of(under_stress(scenario.basin, stress_named(scenario.basin, "drought-1978")))
print(f"| Preset | {' | '.join(title for title, _ in COLUMNS.values())} |\n|{'---|' * (1 + len(COLUMNS))}")
for preset in preset_rules():
    usual, dry = (evaluate(load_front(preset), each, list(COLUMNS)).table().iloc[0] for each in (scenario, drought))
    cells = (f"{usual[name]:{style}} ({dry[name]:{style}})" for name, (_, style) in COLUMNS.items())
    print(f"| `{preset}` | {' | '.join(cells)} |")

written, learned = (evaluate(load_front(name), scenario) for name in ("rules", "compass"))
costs = [front.costs(learned.objectives) for front in (written, learned)]
quality_scale = QualityScale(costs, learned.objectives)
print("\nHypervolume of rules and of compass:", [round(quality_scale.measure(each).hypervolume, 3) for each in costs])
print("Compass covers", coverage(costs[1], costs[0]), "of the rules, and they", coverage(*costs), "of it")

print("\nOne 240-month episode, in a batch on one core:")
# The last runs on 0.2.0 too, so the two versions can be timed on the same rules and river.
for front, setting in (
    (load_front("rules"), scenario),
    (load_front("washington-2020"), load_scenario(count=3200)),
    (load_front(FIXTURES / "rules-random-0.2.0.json"), load_scenario(FIXTURES / "eastern-nile-0.2.0.toml")),
):
    run = partial(simulator_for(front, setting).run, front.parameters, setting.futures, jobs=1)
    print(f"{front.name}: {median_s(run) / len(front) / len(setting.futures) * 1e6:.1f} µs")
