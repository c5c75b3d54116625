from tellapart.cli import options


def test(
    project: options.ProjectPath,
    report_by: options.ReportBy = None,
    json: options.Json = False,
) -> None:
    """Open the sealed test set, and record that it was opened."""
    from tellapart.cli import terminal
    from tellapart.cli.showing_scores import flat_json, show_score
    from tellapart.cli.showing_searches import deliver_opening
    from tellapart.pages.sentences import opening_sentence
    from tellapart.workflows.opening import test

    with terminal.showing_progress() as progress:
        opening = test(project, report_by=report_by, progress=progress)
    if opening.search:
        deliver_opening(opening, json=json)
    elif json:
        terminal.print_json(flat_json(opening))
    else:
        show_score(opening_sentence(opening), opening.score)
