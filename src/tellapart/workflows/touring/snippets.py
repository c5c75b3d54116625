"""The code that a tour shows. Each body is printed in the page as it stands, with what it prints."""

from PIL.Image import Image


def data(project: str, number: int) -> None:
    import tellapart

    run = tellapart.runs(project).runs[number - 1]
    print(f"{run.counts.training} to learn from, {run.counts.test} sealed")
    for count in run.class_counts[:5]:
        print(f"{count.label}: {count.training} photos in {count.groups} groups")


def numbers(model: str, photo: Image) -> None:
    import numpy as np

    import tellapart
    from tellapart.networks.extractor import IMAGE
    from tellapart.networks.graph import cut
    from tellapart.networks.runtime import open_session

    framing = open_session(cut(tellapart.load(model).file, {"image": IMAGE}, ["framed"]))
    framed = framing.run(None, {"image": np.asarray(photo)})[0][0]
    middle = len(framed) // 2
    print(framed.shape, framed.dtype)
    print(framed[middle - 3 : middle + 3, middle - 3 : middle + 3, 0])  # The red channel.


def neighbours(project: str, number: int) -> None:
    import tellapart

    run = tellapart.runs(project).runs[number - 1]
    for trial in sorted(run.trials, key=lambda trial: -trial.score)[:5]:
        print(trial.settings, f"{trial.score:.1%}")
    print("Chosen:", run.model_settings)


def meaning(project: str, numbers: list[int]) -> None:
    import tellapart

    runs = tellapart.runs(project).runs
    for run in (runs[number - 1] for number in numbers):
        low, high = run.validation.interval
        print(f"{run.settings.model:<13} {run.validation.value:.0%} ({low:.0%} to {high:.0%})")


def inside(model: str, photo: Image) -> None:
    import numpy as np

    import tellapart
    from tellapart.networks.extractor import IMAGE
    from tellapart.networks.graph import cut
    from tellapart.networks.runtime import open_session

    network = open_session(cut(tellapart.load(model).file, {"image": IMAGE}, ["feature_map", "features"]))
    maps, features = network.run(None, {"image": np.asarray(photo)})
    print(maps.shape, "is averaged to", features.shape)
    print(np.allclose(maps.mean((1, 2)), features, atol=1e-5))


def probabilities(logits: list[float], temperature: float) -> None:
    import numpy as np

    from tellapart.learning.calibration import probabilities_of

    for factor in (0.5, 1, 2):
        answers = probabilities_of(np.array([logits]) / (factor * temperature), "classes")[0]
        print(f"Temperature {factor * temperature:.3g}:", np.sort(answers)[::-1][:5].round(3))


def choosing(project: str, photo: Image) -> None:
    import tellapart

    for run in tellapart.runs(project).runs[-8:]:
        print(f"Run {run.number}: {run.settings.model}, {run.validation.value:.0%}")
    for ranked in tellapart.predict("imagenet/mobilenetv2", photo, top=3)[0].top:
        print(f"ImageNet: {ranked.label}, {ranked.probability:.0%}")


def looking(models: list[str], photo: Image) -> None:
    import numpy as np

    import tellapart

    for model in models:
        heatmap = tellapart.explain(model, photo).photos[0].heatmap
        if heatmap and heatmap.bias is not None:
            mean = np.mean(heatmap.values)
            print(f"{heatmap.label}: map {mean:.2f} + bias {heatmap.bias:.2f} = logit {heatmap.logit:.2f}")


def cropping(model: str, photo: Image, truth: str) -> None:
    import tellapart

    for row in tellapart.crops(model, photo, truth=truth, focus_x=60, crop_size=40).rows()[:3]:
        print(f"{row['step']}: {row['label']}, {row['probability']:.0%}")


def searching(model: str, photo: Image, window: int, stride: int) -> None:
    import tellapart

    search = tellapart.search(model, photo, window=window, stride=stride, raw=True).pictures[0]
    print(f"{search.windows} windows, {len(search.candidates)} boxes, {len(search.found)} objects")
    print(search.counts)


def mistakes(project: str, number: int) -> None:
    import tellapart

    run = tellapart.runs(project).runs[number - 1]
    score = run.test.score if run.test else run.validation  # Reading this opens nothing.
    if isinstance(score, tellapart.Score):
        for cell in sorted(score.confusion, key=lambda cell: -cell.photos)[:6]:
            print(f"{cell.label} answered as {cell.predicted}: {cell.photos}")


def trying(models: list[str], photo: Image) -> None:
    import tellapart

    for model in map(tellapart.load, models):
        answer = model.predict(photo)[0]
        print(f"{model.metadata.model}: {answer.label}, {answer.probability:.0%}, {answer.status}")
