import pytest


@pytest.hookimpl(tryfirst=True)
def pytest_cmdline_main(config):
    """A run of the whole suite uses every core. A smaller one is not worth starting workers for."""
    is_whole = config.args_source == config.ArgsSource.TESTPATHS and not config.option.keyword
    is_worker = hasattr(config, "workerinput")
    if is_whole and not is_worker and getattr(config.option, "numprocesses", 0) is None:
        config.option.numprocesses = "auto"
    if getattr(config.option, "numprocesses", 0) and config.option.dist == "no":
        config.option.dist = "worksteal"  # the slowest tests stand side by side
