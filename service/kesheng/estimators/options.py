"""Name the estimators' variants, for those who offer them without loading scikit-learn."""

from typing import Literal

Distance = Literal["cooccurrence", "matching"]
