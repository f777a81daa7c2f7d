"""In a feed of level updates: join each loss with the damage that it does, which can show much later."""

import numpy as np

from tickscope.checks.diagnosis.evidence import Diagnosis, Fault
from tickscope.checks.diagnosis.incidents import Incident
from tickscope.checks.result import Sign, Symptom
from tickscope.engine import Replay
from tickscope.language import Message

_UNTIL_RESTATED = Message(
    "Any level that they changed may be wrong until the feed states it again.",
    "它们改动过的档位，在数据再次给出之前都可能是错的。",
)


def lost_updates(replay: Replay, symptoms: list[Symptom]) -> tuple[list[tuple[Incident, Diagnosis]], list[Symptom]]:
    """The losses, and the symptoms that none explains. A gap explains all up to the next gap or whole book."""
    losses: list[tuple[Incident, Diagnosis]] = []
    rest, latest_gap = [], None
    positions = np.array([symptom.position for symptom in symptoms], np.int64)
    after_gap = replay.trust.after_gaps.holds(positions).tolist()
    for symptom, is_after_gap in sorted(zip(symptoms, after_gap, strict=True), key=lambda pair: pair[0].position):
        if symptom.sign is Sign.GAP:
            latest_gap = Incident([symptom])
            losses.append((latest_gap, Diagnosis(Fault.LOST_ROW, _UNTIL_RESTATED)))
        elif latest_gap and is_after_gap:
            latest_gap.symptoms.append(symptom)
        elif symptom.sign in (Sign.STALE_LEVEL, Sign.CROSSED):
            losses.append((Incident([symptom]), Diagnosis(Fault.LOST_DELETE, "")))
        else:
            rest.append(symptom)
    return losses, rest
