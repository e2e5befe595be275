//! Projects in the history: persistence, erasure, interrupted writes, backups and the migration from format 1.

mod support;

use std::{
    env, fs,
    io::{BufRead, BufReader, Cursor, Write},
    mem::DropGuard,
    path::Path,
    process::{Command, Stdio},
    thread,
    time::Duration,
};

use footnote_domain::{Attachment, ErrorCode, Project, ProjectError, RestoreDetail, list_attachments};
use footnote_history::History;
use support::{
    FIXTURE_ID, count_files_containing, create_objects, has_encryption_key, open_history, read_encryption_key,
    reopen_history, write_fixture,
};

fn build_attachment(name: &str) -> Attachment {
    Attachment::Path { url: format!("file:///papers/{name}").parse().unwrap() }
}

fn create_project(history: &History, name: &str, file_names: &[&str]) -> Project {
    let project_id = history.create_project(name.into()).unwrap().id;
    let attachments = file_names.iter().copied().map(build_attachment);
    history.update_project(&project_id, |project| project.add_attachments(attachments)).unwrap();
    history.get_project(&project_id).unwrap()
}

fn has_object(directory: &Path, file_name: &str) -> bool {
    create_objects(directory).get_object_directory(build_attachment(file_name).compute_id()).exists()
}

fn write_backup(history: &History) -> Cursor<Vec<u8>> {
    let mut backup = Cursor::new(Vec::new());
    history.write_backup(&mut backup, b"{}").unwrap();
    backup
}

fn list_names(history: &History) -> Vec<String> {
    history.list_projects().unwrap().into_iter().map(|project| project.name).collect()
}

#[test]
fn keeps_projects_apart_from_conversations_across_a_restart() {
    let directory = tempfile::tempdir().unwrap();
    let history = open_history(directory.path());
    let projects = [create_project(&history, "apples", &[]), create_project(&history, "Boats", &["a", "b", "a"])];
    let history = reopen_history(history, directory.path());
    assert_eq!(history.list_projects().unwrap(), projects);
    assert_eq!(projects[1].attachments, ["a", "b"].map(build_attachment));
    assert_eq!(history.list_conversations().unwrap(), []);
    assert_eq!(history.list_versions(), []);
    assert!(history.delete_conversations(&[projects[0].id.clone()]).is_err());
    assert_eq!(history.delete_project("../spending"), Err(ProjectError::NotFound.into()));
}

#[test]
fn rejects_a_duplicate_name_in_any_case() {
    let directory = tempfile::tempdir().unwrap();
    let history = open_history(directory.path());
    let [first_project, second_project] = ["Överfart", "Boats"].map(|name| create_project(&history, name, &[]));
    let expected_error = Some(ProjectError::DuplicateName { name: "Överfart".into() }.into());
    assert_eq!(history.create_project("överFART".into()).err(), expected_error);
    let rename_project = |id, name: &str| history.update_project(id, |project| project.name = name.into()).err();
    assert_eq!(rename_project(&second_project.id, "ÖVERFART"), expected_error);
    assert_eq!(rename_project(&first_project.id, "ÖVERFART"), None);
    assert_eq!(list_names(&history), ["Boats", "ÖVERFART"]);
}

#[test]
fn erases_a_former_name_a_removed_path_and_a_deleted_project() {
    let directory = tempfile::tempdir().unwrap();
    let path = directory.path();
    let history = open_history(path);
    let project = create_project(&history, "Medlar", &["quince", "damson", "shared"]);
    create_project(&history, "Other", &["shared"]);
    let first_key = read_encryption_key(path, &project.id);
    let modify_project = |project: &mut Project| {
        project.name = "Loquat".into();
        project.attachments.remove(0);
    };
    history.update_project(&project.id, modify_project).unwrap();
    assert_eq!(["Medlar", "quince", "damson"].map(|text| count_files_containing(path, text)), [0, 0, 1]);
    assert!(!has_encryption_key(path, &first_key) && !has_object(path, "quince"));

    let second_key = read_encryption_key(path, &project.id);
    history.delete_project(&project.id).unwrap();
    assert_eq!(["Loquat", "damson"].map(|text| count_files_containing(path, text)), [0, 0]);
    assert!(!has_encryption_key(path, &second_key) && !has_object(path, "damson") && has_object(path, "shared"));
    assert_eq!(list_names(&reopen_history(history, path)), ["Other"]);
}

#[test]
fn finishes_an_interrupted_change_and_an_interrupted_deletion_at_the_next_start() {
    let directory = tempfile::tempdir().unwrap();
    let path = directory.path();
    let history = open_history(path);
    let changed_id = create_project(&history, "Changed", &["added"]).id;
    let deleted_id = create_project(&history, "Loquat", &["damson"]).id;
    drop(history);
    let objects = create_objects(path);
    objects.remove_reference(&changed_id, build_attachment("added").compute_id()).unwrap();
    objects.add_reference(&changed_id, build_attachment("removed").compute_id()).unwrap();
    fs::rename(path.join(format!("recovery/{deleted_id}.txt")), path.join(format!("{deleted_id}.deleting"))).unwrap();

    assert_eq!(list_names(&open_history(path)), ["Changed"]);
    assert_eq!(["added", "removed", "damson"].map(|name| has_object(path, name)), [true, false, false]);
    assert_eq!(count_files_containing(path, "Loquat"), 0);
}

#[test]
fn recovers_a_project_from_either_copy() {
    for is_recovery_file_lost in [true, false] {
        let directory = tempfile::tempdir().unwrap();
        let project = create_project(&open_history(directory.path()), "Boats", &["a"]);
        if is_recovery_file_lost {
            fs::remove_file(directory.path().join(format!("recovery/{}.txt", project.id))).unwrap();
        } else {
            fs::remove_dir_all(directory.path().join("sled-0")).unwrap();
        }
        assert_eq!(open_history(directory.path()).list_projects().unwrap(), [project]);
    }
}

#[test]
fn merges_the_projects_of_a_backup_once() {
    let directory = tempfile::tempdir().unwrap();
    let history = open_history(directory.path());
    let [changed_id, deleted_id] =
        [("Boats", "a"), ("Trains", "b")].map(|(name, file_name)| create_project(&history, name, &[file_name]).id);
    let backup = write_backup(&history);
    let modify_project = |project: &mut Project| {
        project.name = "Trains".into();
        project.attachments = vec![build_attachment("c")];
    };
    history.delete_project(&deleted_id).unwrap();
    history.update_project(&changed_id, modify_project).unwrap();

    let details = history.restore_backup(backup.clone()).unwrap().details;
    assert_eq!(details, [RestoreDetail::ProjectsRestored { project_count: 2 }]);
    assert_eq!(history.restore_backup(backup).unwrap().details, []);
    assert_eq!(list_names(&history), ["Trains", "Trains (from backup)"]);
    assert_eq!(history.get_project(&changed_id).unwrap().attachments, ["c", "a"].map(build_attachment));
    assert!(has_object(directory.path(), "a") && has_object(directory.path(), "b"));
}

/// Asserts that the fixture's conversation is in the only project, which has that conversation's paths.
fn assert_fixture_project(history: &History) -> Project {
    let [project] = history.list_projects().unwrap().try_into().unwrap();
    let log = history.load_log(FIXTURE_ID).unwrap();
    let paths = list_attachments(&log).filter(|attachment| matches!(attachment, Attachment::Path { .. }));
    assert!(!project.attachments.is_empty() && paths.eq(&project.attachments));
    assert_eq!(project.name, "Orchard");
    assert_eq!(history.get_summary(FIXTURE_ID).unwrap().project_id.as_ref(), Some(&project.id));
    project
}

#[test]
fn migrates_a_format_1_project_once_even_if_interrupted() {
    let directory = tempfile::tempdir().unwrap();
    write_fixture(directory.path(), &[]);
    let project = assert_fixture_project(&open_history(directory.path()));

    // The state after a kill between the writes of the project and of its conversation.
    write_fixture(directory.path(), &[]);
    fs::write(directory.path().join("migrating"), "").unwrap();
    let history = open_history(directory.path());
    assert_eq!(assert_fixture_project(&history), project);

    history.delete_project(&project.id).unwrap();
    assert_eq!(count_files_containing(directory.path(), "\"Orchard\""), 0);
    assert_eq!(history.list_conversations().unwrap().len(), 1);
}

#[test]
fn restores_a_project_from_a_format_1_backup() {
    let directory = tempfile::tempdir().unwrap();
    write_fixture(directory.path(), &[]);
    let entry_name = format!("recovery/{FIXTURE_ID}.txt");
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in
        [("footnote-format", b"1".into()), (&*entry_name, fs::read(directory.path().join(&entry_name)).unwrap())]
    {
        archive.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
        archive.write_all(&bytes).unwrap();
    }
    let backup = archive.finish().unwrap();
    let history = open_history(&directory.path().join("restored"));
    for _ in 0..2 {
        history.restore_backup(backup.clone()).unwrap();
        assert_fixture_project(&history);
    }
}

const CHILD_DIRECTORY_VARIABLE: &str = "PROJECT_TEST_DIRECTORY";

/// Prints one line when the history is open, and then changes projects until the process is killed.
fn change_projects_forever(directory: &Path) -> ! {
    let history = open_history(directory);
    let permanent_id = history.list_projects().unwrap().remove(0).id;
    eprintln!("ready");
    loop {
        for name in ["quince", "damson"] {
            let modify_project = |project: &mut Project| {
                project.name = format!("A {name}");
                project.attachments = vec![build_attachment(name)];
            };
            history.update_project(&permanent_id, modify_project).unwrap();
            history.delete_project(&create_project(&history, "Loquat", &["medlar"]).id).unwrap();
        }
    }
}

#[test]
fn keeps_records_and_references_consistent_through_kills() {
    if let Some(directory) = env::var_os(CHILD_DIRECTORY_VARIABLE) {
        change_projects_forever(Path::new(&directory));
    }
    let directory = tempfile::tempdir().unwrap();
    let path = directory.path();
    create_project(&open_history(path), "A quince", &["quince"]);
    let mut rng = fastrand::Rng::with_seed(5);
    for _ in 0..20 {
        let mut child = Command::new(env::current_exe().unwrap())
            .args(["--nocapture", "--exact", thread::current().name().unwrap()])
            .env(CHILD_DIRECTORY_VARIABLE, path)
            .stdout(Stdio::null())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        BufReader::new(child.stderr.as_mut().unwrap()).read_line(&mut String::new()).unwrap();
        thread::sleep(Duration::from_micros(rng.u64(..60_000)));
        child.kill().and_then(|()| child.wait()).unwrap();

        let history = open_history(path);
        let projects = history.list_projects().unwrap();
        assert_eq!(projects[0].attachments, [build_attachment(&projects[0].name["A ".len()..])]);
        projects[1..].iter().for_each(|project| history.delete_project(&project.id).unwrap());
        for name in ["quince", "damson", "medlar"] {
            let is_current = projects[0].name.ends_with(name);
            assert_eq!(has_object(path, name), is_current, "the object of {name}");
            assert_eq!(count_files_containing(path, name), usize::from(is_current), "the files with {name}");
        }
        assert_eq!(count_files_containing(path, "Loquat"), 0);
    }
}

#[test]
fn lists_and_deletes_projects_on_a_full_disk() {
    let directory = tempfile::tempdir().unwrap();
    let path = directory.path();
    let mount_tmpfs = || Command::new("mount").args(["-t", "tmpfs", "-o", "size=32m", "tmpfs"]).arg(path).output();
    if !cfg!(target_os = "linux") || !mount_tmpfs().is_ok_and(|output| output.status.success()) {
        return eprintln!("skipped: mounting a tmpfs needs Linux and root permission");
    }
    let _mount_guard = DropGuard::new(path, |path| _ = Command::new("umount").arg("--lazy").arg(path).status());
    let history = open_history(path);
    let projects = [create_project(&history, "Boats", &["a"]), create_project(&history, "Loquat", &["damson"])];
    fs::write(path.join("padding"), vec![0; 32 << 20]).unwrap_err();

    let rename_error = history.update_project(&projects[0].id, |project| project.name = "Ships".into()).unwrap_err();
    assert_eq!(rename_error.get_code(), ErrorCode::Storage);
    assert_eq!(history.create_project("Trains".into()).unwrap_err().get_code(), ErrorCode::Storage);
    assert_eq!(history.list_projects().unwrap(), projects);
    history.delete_project(&projects[1].id).unwrap();
    fs::remove_file(path.join("padding")).unwrap();
    assert_eq!(count_files_containing(path, "Loquat"), 0);
    assert_eq!(reopen_history(history, path).list_projects().unwrap(), projects[..1]);
}
