"""Small, readable classifiers and biomarker panels from labelled biomedical data.

Import the subpackage that you need; this module loads none of them.
"""


def __getattr__(name: str) -> str:
    if name == "__version__":
        from importlib.metadata import version

        return version("evomark")
    raise AttributeError(f"module 'evomark' has no attribute {name!r}")
