"""What one editable install was made with. The install appends its own values."""

# The project's folder.
ROOT = ""
# The major that it was installed for.
CUDA = ""
# A framework such as torch chose that major, and so chooses it again at each import.
FOLLOWS_FRAMEWORK = False
# More arguments for `orchestrate build`.
OPTIONS: "list[str]" = []
# The kept copy of the tool, and of the packages that rebuilds need.
TOOLS = ""
# This install's link to its last build.
LINK = ""

# The variables of the install, in the groups that kept_variables.py describes. "" stands for one that was unset.
COMPILER_VARIABLES: "dict[str, str]" = {}
TOOLKIT_VARIABLES: "dict[str, str]" = {}
SEARCH_PATHS: "dict[str, str]" = {}
DEFAULT_VARIABLES: "dict[str, str]" = {}
