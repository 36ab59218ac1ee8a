"""Rewrite the table in docs/metrics.md from the registry."""

import re
from pathlib import Path

import clusterscore as cs

PAGE = Path(__file__).parent.parent / "metrics.md"


def updated():
    lines, family = [], None
    for row in cs.list_metrics().values():
        if row.family != family:
            family = row.family
            lines += ["", f"## {family.title()} family", ""]
            lines += [
                "| Name | Formula | Range | Better | Traits | Cost | When it misleads |",
                "|---" * 7 + "|",
            ]
        traits = "s" * row.symmetric + "a" * row.adjusted + "c" * row.counting
        better = "higher" if row.higher_is_better else "lower"
        formula = row.formula.replace("|", r"\|")
        cells = [f"`{row.name}`", formula, f"{row.low:g} to {row.high:g}", better, " ".join(traits)]
        lines.append(f"| {' | '.join([*cells, row.cost, row.misleads])} |")
    block = "\n".join([*lines, "", ""])
    return re.sub(
        r"(?s)(?<=registry\. -->\n).*(?=<!-- end)", lambda _: block, PAGE.read_text("utf-8")
    )


if __name__ == "__main__":
    PAGE.write_text(updated(), "utf-8")
