"""The command ends early only where nothing can be lost by that."""

from support import nestpass_opt


def test_a_file_that_a_plugin_leaves_open_is_still_written(tmp_path):
    plugin, log = tmp_path / "keeps_a_log.py", tmp_path / "log.txt"
    plugin.write_text(f"LOG = open({str(log)!r}, 'w')\nLOG.write('unflushed')\n")
    result = nestpass_opt(f"--load-pass-plugin={plugin}", text="module {}")
    assert (result.returncode, log.read_text()) == (0, "unflushed")


def test_the_status_and_both_streams_survive():
    result = nestpass_opt("--split-input-file", text="module {}\n// -----\nnonsense")
    assert result.returncode == 1 and "module {" in result.stdout and "error:" in result.stderr
