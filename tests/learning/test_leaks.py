from kesheng import learning, reports
from kesheng.learning import examples
from kesheng.learning.examples.synthetic import course
from kesheng.learning.leaks import leak_notices
from tests.learning.helpers import marks, predicted, trained


def test_whoever_uses_a_model_is_warned_of_its_leak():
    columns = course(60, seed=2)
    columns["期末卷面"] = marks(columns).round(-1)
    saved = trained(columns, features=("讨论数", "期末卷面")).model.to_json()
    model = learning.Model.from_json(saved)

    run = predicted(model, columns)

    assert "leans on '期末卷面'" in run.as_json()["warnings"][0]
    assert "依赖“期末卷面”" in reports.html_fragment(learning.prediction_report(run))
    assert leak_notices(model.model_copy(update={"leaks": None})) == run.notices[:1]
    assert not leak_notices(examples.model())
