# The public names. Each is imported on first use.
from .annealing import SearchResult as SearchResult
from .annealing import search as search
from .choice_table import read_data as read_data
from .comparison import compare_classifiers as compare_classifiers
from .fractional import FractionalPolynomialLogit as FractionalPolynomialLogit
from .hybrid_core import HybridLogit as HybridLogit
from .lack_of_fit_test import LackOfFit as LackOfFit
from .lack_of_fit_test import lack_of_fit as lack_of_fit
from .misfit import Grouping as Grouping
from .model import ChoiceModel as ChoiceModel
from .model import cross_validate as cross_validate
from .model import fit as fit
from .specification import Specification as Specification
from .specification import read_specification as read_specification
from .specification import write_specification as write_specification
