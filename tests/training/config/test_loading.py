import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from solitaire_gym import InputError
from solitaire_gym.training.config.loading import (
    config_text,
    load_config,
    parse_lists,
    parse_overrides,
    shipped_configs,
)

CLEAN = "variant: spider4\nsteps: 1000000\nppo:\n  learning_rate: 0.0003\n"


@pytest.fixture
def load(tmp_path):
    def load(content, *settings):
        path = tmp_path / "mon réglage.yaml"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return load_config(path, parse_overrides(settings))

    return load


@pytest.mark.parametrize("name", shipped_configs())
def test_a_shipped_config_loads_and_survives_being_written(name, load):
    assert load(config_text(load_config(name))) == load_config(name)


@pytest.mark.parametrize(
    "content",
    [
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        f"# réglage\n{CLEAN}".encode("cp1252"),
        CLEAN.replace("\n", "  \r\n\r\n"),
        CLEAN.replace(" ", "\N{NO-BREAK SPACE}"),
        "---\nVariant: Spider-4  # mine\nSTEPS: 1e6\nPPO: {Learning-Rate: 3e-4}\n",
        CLEAN.replace("1000000", "1_000_000").replace("spider4", "Spider4Suit-v0"),
        CLEAN + "env:\n  # patience: 5\n",
        CLEAN.replace("ppo:\n  ", "ppo."),
        CLEAN.replace("learning_rate", "learning rate").replace("0.0003", '"3e-4"'),
        *(CLEAN.replace("1000000", mark.join(["1", "000", "000"])) for mark in ",. '"),
    ],
)
def test_configs_as_people_save_them(load, content):
    assert load(content) == load(CLEAN)


def test_dotted_keys_join_their_section(load):
    config = load(f"ppo.envs: 4\n{CLEAN}ppo.gamma: 1.000\nenv.mask_repeats: no\ndeals: [1, 2-5]")
    assert (config.ppo.envs, config.ppo.learning_rate, config.ppo.gamma) == (4, 0.0003, 1)
    assert (config.env.mask_repeats, config.deals) == (False, "1, 2-5")


def test_a_doubtful_number_on_the_command_line_is_refused():
    with pytest.raises(InputError, match=r"--set: steps: 100\.000 is ambiguous"):
        parse_overrides(["steps=100.000"])
    for values, message in [("5,100.000", "is ambiguous"), ("100,000", "the comma before 000")]:
        with pytest.raises(InputError, match=message):
            parse_lists([f"steps={values}"])


def test_a_policys_own_keywords_stay_as_written(load):
    text = f"{CLEAN}policy:\n  name: my:Policy\n  kwargs: {{Net-Arch: {{p.i: [[1.500], no]}}}}"
    kwargs = load(text, "Policy.kwargs.Card_Width=24").policy.kwargs
    assert kwargs == {"Net-Arch": {"p.i": [[1.5], "no"]}, "Card_Width": 24}


def test_overrides(load):
    config = load(CLEAN, "ppo.gamma=0.5", "policy.actor=[4, 2]", "steps=2e3", "deals=7")
    assert (config.ppo.gamma, config.policy.actor, config.steps) == (0.5, [4, 2], 2000)
    assert (config.ppo.learning_rate, config.deals) == (0.0003, "7")
    assert parse_lists(["a=1e-3,2", "b=[1,2],[3]"]) == {"a": [0.001, 2], "b": [[1, 2], [3]]}


@pytest.mark.parametrize(
    ("extra", "message"),
    [
        (
            "  learning_rat: 1",
            "line 5: unknown key 'ppo.learning_rat'; did you mean 'ppo.learning_rate'",
        ),
        ("steps: 5", "line 5: .*duplicate key"),
        ("Steps: 5", "line 5: duplicate key 'Steps'"),
        ("seed: many", "line 5: seed should be a valid integer, not 'many'"),
        ("seed: true", "line 5: seed"),
        ("seed: 1.5", "line 5: seed"),
        ("  gamma: .nan", "line 5: ppo.gamma"),
        ("  batch_size: 1", "line 5: ppo.batch_size"),
        ("  envs: 1\n  rollout_steps: 65\n  batch_size: 64", "NaN"),
        ("  envs: 1e9", "line 5: ppo.envs"),
        ("self_play: {nodes: 5}", "no effect without algorithm: self-play"),
        ("imitation: {nodes: 5}", "line 5: imitation: give share"),
        ("imitation: {share: 0.5}\nalgorithm: self-play", "no effect without algorithm: ppo"),
        ("env: 3", "line 5: env should hold keys"),
        ("seed: !!python/name:os.system", "line 5: .*tags"),
        ("x: " + "[" * 50, "limit"),
        ("x: &a 1\ny: [" + "*a, " * 50 + "]", "limit"),
        ("x: &a [*a, *a]", "unknown key 'x'"),
        (f"x: &a [{'1,' * 700}]\ny: &b [{'*a,' * 10}]\nz: [{'*b,' * 10}]", "50,000 values"),
        ("ppo.learning_rate: 0.1", "line 5: duplicate key 'ppo.learning_rate'"),
        ("ppo.env: 4", "line 5: unknown key 'ppo.env'; did you mean 'ppo.envs'"),
        ("ppo.envs: 0", "line 5: ppo.envs"),
        ("  envs: 1.024", "line 5: ppo.envs: 1.024 is ambiguous; write 1024 or 1.024"),
        ("validation.every: 100.000", "line 5: .*100.000 is ambiguous; write 100000 or 100"),
        ("validation: {every: 100,000}", "line 5: the comma before 000"),
        ("seed: 100,000", "line 5: seed: 100,000 is ambiguous"),
        ("minutes: 1.000", "line 5: minutes: 1.000 is ambiguous"),
        ("policy.actor: [1.000]", "line 5: policy.actor: 1.000 is ambiguous"),
        ("#" * 100_000, "larger than"),
        ("\tseed: 1", "not valid YAML"),
    ],
    ids=lambda value: value[:25],
)
def test_a_wrong_config_is_refused_with_its_place(load, extra, message):
    with pytest.raises(InputError, match=message):
        load(CLEAN + extra)


@example([CLEAN])
@given(
    st.lists(st.sampled_from([*CLEAN.split(" "), *"\n:-[]{},&*!|>'\"%?#<=", "a", "1e999", "<<: "]))
)
def test_fuzzed_configs_load_or_are_refused(tmp_path_factory, pieces):
    path = tmp_path_factory.getbasetemp() / "fuzzed.yaml"
    path.write_text("".join(pieces))
    try:
        assert load_config(path).variant == "spider4"
    except InputError as error:
        assert "fuzzed.yaml" in str(error) and pieces != [CLEAN]


def test_a_repeated_key_is_never_dropped_silently():
    assert parse_lists(["ppo.gamma=0.9", "PPO.Gamma=0.5,0.1"]) == {"ppo.gamma": [0.9, 0.5, 0.1]}
    with pytest.warns(UserWarning, match="steps is given twice"):
        assert parse_overrides(["steps=1", "Steps=2"]) == {"steps": 2}


def test_numpy_values_act_as_pythons():
    given = {"steps": np.uint8(255), "ppo.gamma": np.float32(0.5), "env.mask_repeats": np.False_}
    given |= {"policy.actor": np.array([4, 2]), "deals": np.int64(7)}
    plain = {key: value.tolist() for key, value in given.items()}
    assert load_config("quickstart", given) == load_config("quickstart", plain)
