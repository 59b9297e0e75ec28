from theorems.importing.schedule import Failure, Need, Schedule, Task


def add(schedule, module, *needs, is_solution=False):
    task = Task(f"{'Sol' if is_solution else 'Thm'} {module}", module, is_solution)
    schedule.add(task, [Need(module), *needs] if is_solution else needs)
    return task


def account(schedule):
    schedule.conclude()
    return {str(each.task): ([*map(str, each.blocks)], each.leaves_open) for each in schedule.failures}


def test_a_failed_proof_answers_for_all_that_waits_on_the_sketches_above_it():
    schedule = Schedule()
    for module in ("leaf", "goal"):
        schedule.note_status(module, "Open")
    schedule.note_sketch("goal", ["leaf"])
    schedule.note_sketch("leaf", ["goal"])
    add(schedule, "corollary", Need("goal", proved=True))
    add(schedule, "corollary", is_solution=True)
    schedule.failures.append(Failure(add(schedule, "leaf", is_solution=True), "no"))
    assert account(schedule) == {"Sol leaf": (["Thm corollary", "Sol corollary"], ["leaf", "goal"])}


def test_files_that_wait_on_no_failure_become_one():
    schedule = Schedule()
    schedule.note_status("conjecture", "Open")
    add(schedule, "above", Need("a", proved=True))
    add(schedule, "a", Need("b", proved=True))
    add(schedule, "b", Need("a", proved=True))
    add(schedule, "further", Need("corollary", proved=True))
    add(schedule, "corollary", Need("conjecture", proved=True))
    assert account(schedule) == {"Thm a": (["Thm above", "Thm b"], []), "Thm corollary": (["Thm further"], [])}
    assert [each.reason[-12:] for each in schedule.failures] == [" conjecture.", "orm a cycle."]


def test_a_disproof_waits_for_proofs_only_while_they_can_come():
    schedule = Schedule()
    for module in ("false", "lemma"):
        schedule.note_status(module, "Open")
    disproof = add(schedule, "false", Need("lemma", proved=True), is_solution=True)
    add(schedule, "corollary", Need("lemma", proved=True))
    assert (list(schedule.ready), schedule.awaited_proofs()) == ([], ["lemma"])
    schedule.release_disproofs()
    assert list(schedule.ready) == [disproof]


def test_a_chain_ten_thousand_deep_is_blocked_by_its_foot():
    schedule = Schedule()
    for level in range(10_000, 0, -1):
        add(schedule, str(level), Need(str(level - 1)))
    schedule.failures.append(Failure(add(schedule, "0"), "no"))
    assert len(account(schedule)["Thm 0"][0]) == 10_000
