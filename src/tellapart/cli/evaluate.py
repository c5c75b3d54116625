from tellapart.cli import options
from tellapart.cli.search_options import Exact, Stride, Window, windows_given


def evaluate(
    model: options.ModelPath,
    source: options.Source,
    group_by: options.GroupBy = None,
    report_by: options.ReportBy = None,
    root: options.Root = None,
    label_column: options.LabelColumn = None,
    path_column: options.PathColumn = None,
    tag_column: options.TagColumn = None,
    window: Window = None,
    stride: Stride = None,
    exact: Exact = False,
    device: options.Device = "auto",
    csv: options.Csv = None,
    json: options.Json = False,
) -> None:
    """Score a model on labelled photos that it did not learn from."""
    from tellapart.cli import terminal
    from tellapart.cli.showing_predictions import check_csv, show_mistakes, write_predictions
    from tellapart.cli.showing_scores import flat_json, show_caveats, show_score
    from tellapart.cli.showing_searches import Outputs, deliver_evaluation
    from tellapart.pages.sentences import score_sentence
    from tellapart.records.search import SearchEvaluation
    from tellapart.workflows.evaluating import evaluate

    check_csv(csv, json, source)
    with terminal.showing_progress() as progress:
        evaluation = evaluate(
            model,
            source,
            group_by=group_by,
            report_by=report_by,
            root=root,
            label_column=label_column,
            path_column=path_column,
            tag_column=tag_column,
            window=windows_given(window),
            stride=stride,
            exact=exact,
            device=device,
            progress=progress,
        )
    if isinstance(evaluation, SearchEvaluation):
        deliver_evaluation(evaluation, Outputs(csv=csv, json=json))
        return
    predictions = evaluation.predictions
    if csv and write_predictions(predictions, predictions.columns, csv):
        return
    if json:
        terminal.print_json(flat_json(evaluation) | {"predictions": list(predictions)})
        return
    show_score(score_sentence(evaluation.score), evaluation.score)
    show_mistakes(predictions)
    show_caveats(evaluation.skipped, evaluation.notes)
