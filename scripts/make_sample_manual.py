#!/usr/bin/env python3
"""Writes the demo's PDF, whose contents are invented. Needs the `dev` extra."""

from pathlib import Path

from reportlab.lib.styles import getSampleStyleSheet
from reportlab.platypus import PageBreak, Paragraph, SimpleDocTemplate, Table

TARGET = Path(__file__).parent.parent / "appliance/askance/_sample/generator-manual.pdf"


def main() -> None:
    styles = getSampleStyleSheet()

    def section(heading: str, *paragraphs: str) -> list[Paragraph]:
        return [
            Paragraph(heading, styles["Heading2"]),
            *(Paragraph(p, styles["BodyText"]) for p in paragraphs),
        ]

    intervals = [
        ("Task", "Interval", "Time needed"),
        ("Change the oil", "250 hours", "30 minutes"),
        ("Replace the fuel filter", "500 hours", "15 minutes"),
        ("Adjust the valves", "1,000 hours", "2 hours"),
    ]
    story = [
        Paragraph("DG-12 diesel generator manual", styles["Title"]),
        *section(
            "Description",
            "The DG-12 is a three-cylinder diesel generator with a rated output of 12 kW. Its fuel tank "
            "holds 85 litres, which lasts about 26 hours at full load. It must not be run indoors "
            "without the exhaust duct fitted.",
        ),
        PageBreak(),
        *section(
            "Servicing", "The engine holds 4.7 litres of oil. Check the level daily, with the engine cold."
        ),
        Table(
            intervals, colWidths=140, style=[("FONTNAME", (0, 0), (-1, 0), "Helvetica-Bold")], spaceBefore=12
        ),
        *section(
            "Fault codes",
            "F-011: Low oil pressure.",
            "F-017: Coolant temperature too high.",
            "F-071: Battery not charging.",
        ),
        PageBreak(),
        *section(
            "Starting by hand",
            "Warning: open the main breaker first, or the engine will start under load.",
            "1. Open the fuel tap.",
            "2. Hold the key at PREHEAT for 10 seconds.",
            "3. Turn the key to START, and release it when the engine fires.",
            "4. Let it run for two minutes, then close the main breaker.",
        ),
    ]
    SimpleDocTemplate(str(TARGET), title="DG-12 diesel generator manual", author="", invariant=True).build(
        story
    )


if __name__ == "__main__":
    main()
