"""What dates, sentences, pretrained models and users' models each bring: one ``Task`` a file."""

from explorer_core.models.model import Model
from explorer_core.tasks import pretrained
from explorer_core.tasks.base import Task
from explorer_core.tasks.dates import Dates
from explorer_core.tasks.own_pairs import OwnPairs
from explorer_core.tasks.sentences import Sentences

__all__ = ["BUNDLED", "Task", "of"]

BUNDLED: dict[str, Task] = {task.name: task for task in (Dates(), Sentences())}


def of(model: Model) -> Task:
    if model.hub_task:
        return pretrained.TASKS[model.hub_task]
    return BUNDLED.get(model.task) or OwnPairs(model.task, model.samples)
