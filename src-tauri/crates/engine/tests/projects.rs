//! Which files the conversations of a project use, as files are added and removed and conversations are moved.

use std::{env, fs, path::PathBuf, process::Command};

use footnote_domain::{AppError, AskRequest, Attachment, ConversationPatch, Mode, ProjectError};
use footnote_engine::{Engine, Frontend, resolve_attachment};

const CHILD_VARIABLE: &str = "PROJECT_TEST_CHILD";

/// The engine reads its configuration from the environment, so `run_test` runs in a child process.
fn run_with_fixture(run_test: impl AsyncFnOnce(Fixture)) {
    if env::var_os(CHILD_VARIABLE).is_some() {
        let fixture = Fixture { engine: Engine::from_environment().unwrap() };
        return tokio::runtime::Runtime::new().unwrap().block_on(run_test(fixture));
    }
    let directory = tempfile::tempdir().unwrap();
    let status = Command::new(env::current_exe().unwrap())
        .args(["--nocapture", "--exact", std::thread::current().name().unwrap()])
        .env_clear()
        // Windows needs it to create a socket.
        .envs(env::var_os("SystemRoot").map(|path| ("SystemRoot", path)))
        .envs([(CHILD_VARIABLE, "1"), ("FOOTNOTE_ONLY_HOSTS", "127.0.0.1:1")])
        .env("FOOTNOTE_DATA_DIR", directory.path().join("data"))
        .status()
        .unwrap();
    assert!(status.success());
}

struct Fixture {
    engine: Engine,
}

/// Writes `{fruit}.txt`, which has one sentence about `fruit`.
fn write_attachment(fruit: &str) -> Attachment {
    let path = PathBuf::from(env::var("FOOTNOTE_DATA_DIR").unwrap()).with_file_name(format!("{fruit}.txt"));
    fs::write(&path, format!("The harvest of the {fruit} trees filled forty baskets in October.")).unwrap();
    resolve_attachment(&path).unwrap()
}

impl Fixture {
    fn create_project(&self, name: &str, fruits: &[&str]) -> String {
        let project_id = self.engine.create_project(name).unwrap().id;
        self.add_files(&project_id, fruits);
        project_id
    }

    fn add_files(&self, project_id: &str, fruits: &[&str]) {
        self.engine
            .add_project_attachments(project_id, fruits.iter().copied().map(write_attachment).collect())
            .unwrap();
    }

    /// Returns the conversation's id and the sorted names of the files that the answer cites.
    async fn ask_question(&self, request: AskRequest) -> (String, Vec<String>) {
        let question = "How many baskets did the harvest fill?".into();
        let request = AskRequest { question, mode: Some(Mode::Quotes), no_web: true, ..request };
        let (conversation_id, turn) = self.engine.ask_question(request, Frontend::Window, drop).await.unwrap();
        let mut titles: Vec<String> = turn.sources.into_iter().map(|source| source.title).collect();
        titles.sort();
        (conversation_id, titles)
    }

    async fn start_conversation(&self, project_id: &str) -> (String, Vec<String>) {
        self.ask_question(AskRequest { project_id: Some(project_id.into()), ..AskRequest::default() }).await
    }

    async fn ask_follow_up(&self, conversation_id: &str) -> Vec<String> {
        self.ask_question(AskRequest { conversation_id: Some(conversation_id.into()), ..AskRequest::default() }).await.1
    }

    fn move_conversation(&self, conversation_id: &str, project_id: Option<&str>) -> Result<(), AppError> {
        self.engine.update_conversation(conversation_id, ConversationPatch::ProjectId(project_id.map(String::from)))
    }

    fn list_own_attachments(&self, conversation_id: &str) -> Vec<String> {
        self.engine.list_attachments(conversation_id).unwrap().into_iter().map(|summary| summary.name).collect()
    }
}

#[test]
fn normalizes_and_validates_names() {
    run_with_fixture(async |Fixture { engine }| {
        let project = engine.create_project(" \tPear\n harvest ").unwrap();
        assert_eq!(project.name, "Pear harvest");
        let long_name = "é".repeat(201);
        for (name, expected_error) in [
            (" \n", ProjectError::EmptyName),
            ("pear  HARVEST", ProjectError::DuplicateName { name: project.name.clone() }),
            (&long_name, ProjectError::NameTooLong { max_chars: 200 }),
        ] {
            assert_eq!(engine.create_project(name), Err(expected_error.into()));
        }
        assert_eq!(engine.rename_project(&project.id, ""), Err(ProjectError::EmptyName.into()));
        assert_eq!(engine.list_projects().unwrap(), [project]);
    });
}

#[test]
fn applies_added_and_removed_files_to_existing_conversations() {
    run_with_fixture(async |fixture| {
        let project_id = fixture.create_project("Orchard", &["quince"]);
        let (conversation_id, titles) = fixture.start_conversation(&project_id).await;
        assert_eq!(titles, ["quince.txt"]);
        let private_request =
            AskRequest { project_id: Some(project_id.clone()), is_private: true, ..AskRequest::default() };
        let (private_id, _) = fixture.ask_question(private_request).await;
        fixture.add_files(&project_id, &["damson"]);
        assert_eq!(fixture.ask_follow_up(&conversation_id).await, ["damson.txt", "quince.txt"]);

        let quince_id = write_attachment("quince").compute_id();
        let expected_error = ProjectError::AttachmentInProject { name: "quince.txt".into() };
        assert_eq!(fixture.engine.remove_attachment(&conversation_id, quince_id), Err(expected_error.into()));
        fixture.engine.remove_project_attachment(&project_id, quince_id).unwrap();
        assert_eq!(fixture.ask_follow_up(&conversation_id).await, ["damson.txt"]);
        assert_eq!(fixture.ask_follow_up(&private_id).await, ["damson.txt"]);
        fixture.add_files(&project_id, &["quince"]);
        assert_eq!(fixture.ask_follow_up(&conversation_id).await, ["damson.txt", "quince.txt"]);
    });
}

#[test]
fn shares_the_attachment_of_a_moved_conversation_only_on_request() {
    run_with_fixture(async |fixture| {
        let project_id = fixture.create_project("Orchard", &["quince"]);
        let own_attachment = write_attachment("medlar");
        let request = AskRequest { attachments: vec![own_attachment.clone()], ..AskRequest::default() };
        let (conversation_id, _) = fixture.ask_question(request).await;
        fixture.move_conversation(&conversation_id, Some(&project_id)).unwrap();
        assert_eq!(fixture.ask_follow_up(&conversation_id).await, ["medlar.txt", "quince.txt"]);
        assert_eq!(fixture.list_own_attachments(&conversation_id), ["medlar.txt"]);
        assert_eq!(fixture.start_conversation(&project_id).await.1, ["quince.txt"]);

        fixture.engine.share_attachment(&conversation_id, own_attachment.compute_id()).unwrap();
        assert_eq!(fixture.start_conversation(&project_id).await.1, ["medlar.txt", "quince.txt"]);
        fixture.move_conversation(&conversation_id, None).unwrap();
        fixture.add_files(&project_id, &["damson"]);
        assert_eq!(fixture.ask_follow_up(&conversation_id).await, ["medlar.txt", "quince.txt"]);
    });
}

#[test]
fn keeps_the_conversations_of_a_dissolved_project_with_the_files_that_they_had() {
    run_with_fixture(async |fixture| {
        let project_id = fixture.create_project("Orchard", &["quince", "medlar"]);
        let (conversation_id, _) = fixture.start_conversation(&project_id).await;
        fixture.engine.remove_project_attachment(&project_id, write_attachment("medlar").compute_id()).unwrap();
        fixture.add_files(&project_id, &["damson"]);
        fixture.engine.dissolve_project(&project_id).unwrap();

        let page = fixture.engine.search_conversations("", 10).unwrap();
        assert_eq!((page.projects.len(), page.summaries.len(), &page.summaries[0].project_id), (0, 1, &None));
        assert_eq!(fixture.list_own_attachments(&conversation_id), ["quince.txt"]);
        assert_eq!(fixture.ask_follow_up(&conversation_id).await, ["quince.txt"]);
        assert_eq!(fixture.move_conversation(&conversation_id, Some(&project_id)), Err(ProjectError::NotFound.into()));
    });
}

#[test]
fn adds_nothing_if_one_attachment_is_invalid_or_there_are_too_many() {
    run_with_fixture(async |fixture| {
        let project_id = fixture.create_project("Orchard", &[]);
        let build_missing = |index| Attachment::Path { url: format!("file:///missing/{index}").parse().unwrap() };
        let add_attachments = |attachments| fixture.engine.add_project_attachments(&project_id, attachments);
        assert!(add_attachments(vec![write_attachment("quince"), build_missing(0)]).is_err());
        let expected_error = ProjectError::TooManyAttachments { max_count: 500 };
        assert_eq!(add_attachments((0..501).map(build_missing).collect()), Err(expected_error.into()));
        assert_eq!(fixture.engine.list_project_attachments(&project_id).unwrap(), []);
    });
}

#[test]
fn rejects_an_empty_directory_and_a_subdirectory_of_an_added_one() {
    run_with_fixture(async |fixture| {
        let project_id = fixture.create_project("Orchard", &[]);
        let root_path = PathBuf::from(env::var("FOOTNOTE_DATA_DIR").unwrap()).with_file_name("Trees");
        let child_path = root_path.join("Old");
        fs::create_dir_all(&child_path).unwrap();
        let add_path =
            |path| fixture.engine.add_project_attachments(&project_id, vec![resolve_attachment(path).unwrap()]);
        assert!(add_path(&child_path).unwrap_err().to_string().starts_with("“Old” holds no"));

        fs::write(child_path.join("quince.txt"), "Forty baskets.").unwrap();
        assert_eq!(add_path(&root_path), Ok(()));
        assert_eq!(add_path(&root_path), Ok(()));
        let expected = ProjectError::AttachmentInDirectory { name: "Old".into(), directory_name: "Trees".into() };
        assert_eq!(add_path(&child_path), Err(expected.into()));
    });
}
