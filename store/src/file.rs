//! Opening the file: whose it is, its format version, and its journal.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use rusqlite::config::DbConfig;
use rusqlite::{Connection, ErrorCode, OpenFlags};

use crate::patience::ATTEMPT;
use crate::schema::{self, MIGRATIONS};
use crate::{Result, StoreError};

const APPLICATION_ID: i32 = i32::from_be_bytes(*b"BAKE");
/// Each page costs several system calls on its way to the disk, and SQLite's default holds only
/// seven rows. An existing file keeps the size that it has.
const PAGE_BYTES: i32 = 16 << 10;

/// How SQLite makes a commit durable.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Journal {
    /// Readers and the writer never wait for each other, but all must be on one host.
    #[default]
    Wal,
    /// A rollback journal, which needs no shared memory.
    Delete,
}

/// Whether the file begins as SQLite's do. It must not be open in this process.
pub fn is_database(path: &Path) -> bool {
    let mut magic = [0; 16];
    path.is_file()
        && File::open(path).and_then(|mut file| file.read_exact(&mut magic)).is_ok()
        && magic == *b"SQLite format 3\0"
}

pub(crate) fn open_to_write(path: &Path, journal: Journal) -> Result<Connection> {
    let mut connection = connect(path, OpenFlags::SQLITE_OPEN_CREATE)?;
    if format_version(&connection, path)? == 0 {
        connection.pragma_update(None, "page_size", PAGE_BYTES)?;
        connection.pragma_update(None, "application_id", APPLICATION_ID)?;
    }
    schema::migrate(&mut connection)?;
    connection.pragma_update(
        None,
        "journal_mode",
        if journal == Journal::Wal { "wal" } else { "delete" },
    )?;
    // A result is acknowledged once committed, so a commit must survive a power cut.
    connection.pragma_update(None, "synchronous", "extra")?;
    connection.pragma_update(None, "foreign_keys", true)?;
    Ok(connection)
}

pub(crate) fn open_to_read(path: &Path) -> Result<Connection> {
    if !path.exists() {
        return Err(StoreError::Missing(path.to_owned()));
    }
    let mut connection = connect(path, OpenFlags::empty())?;
    let version = match format_version(&connection, path) {
        Err(StoreError::Sqlite(error)) if needs_side_files(&error) => {
            connection = connect_frozen(path)?;
            format_version(&connection, path)?
        }
        version => version?,
    };
    if version == 0 {
        return Err(StoreError::NoCampaign);
    } else if version < MIGRATIONS.len() {
        schema::overlay(&connection)?;
    }
    connection.pragma_update(None, "query_only", true)?;
    Ok(connection)
}

/// Leaves a single file that any client can read, even from a read-only folder.
pub(crate) fn settle(connection: &Connection) {
    // An open reader makes these fail, and the last reader to close then folds the log in.
    let _ = connection.pragma_update(None, "wal_checkpoint", "truncate");
    let _ = connection.pragma_update(None, "journal_mode", "delete");
}

/// Even a reader asks to write, to roll back what a killed writer left. SQLite falls back to
/// reading where the file is write-protected.
fn connect(path: &Path, flags: OpenFlags) -> Result<Connection> {
    // An absolute path is never taken for a URI or for `:memory:`.
    let path = std::path::absolute(path).map_err(StoreError::io(path))?;
    let flags = flags | OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX;
    let connection = Connection::open_with_flags(path, flags)?;
    connection.busy_timeout(ATTEMPT)?;
    Ok(connection)
}

/// A copy taken during a run is in WAL mode, whose side files cannot be made in a read-only folder.
fn needs_side_files(error: &rusqlite::Error) -> bool {
    matches!(error.sqlite_error_code(), Some(ErrorCode::CannotOpen | ErrorCode::ReadOnly))
}

/// Reads with no locks and no side files. The log, if it was copied too, is indexed in memory.
fn connect_frozen(path: &Path) -> Result<Connection> {
    let path = std::path::absolute(path).map_err(StoreError::io(path))?;
    let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_URI;
    if Path::new(&format!("{}-wal", path.display())).exists() {
        let connection = Connection::open_with_flags_and_vfs(path, flags, "unix-none")?;
        connection.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true)?;
        connection.pragma_update(None, "locking_mode", "exclusive")?;
        return Ok(connection);
    }
    let escaped: String =
        path.as_os_str().as_encoded_bytes().iter().map(|byte| format!("%{byte:02x}")).collect();
    Ok(Connection::open_with_flags(format!("file:{escaped}?immutable=1"), flags)?)
}

/// 0 for a file that is still empty. Refuses one that is not ours, or is too new.
fn format_version(connection: &Connection, path: &Path) -> Result<usize> {
    let version = read_header(connection, path);
    if version.is_err() {
        // Or closing would fold a stranger's log into its file.
        connection.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true)?;
    }
    version
}

fn read_header(connection: &Connection, path: &Path) -> Result<usize> {
    let query = "SELECT application_id, user_version, (SELECT count(*) FROM sqlite_schema)
                 FROM pragma_application_id, pragma_user_version";
    match connection.query_row(query, [], |row| <(i32, i32, i64)>::try_from(row)) {
        Ok((0 | APPLICATION_ID, 0, 0)) => Ok(0),
        Ok((APPLICATION_ID, version @ 1.., _)) => match version as usize {
            found if found > MIGRATIONS.len() => {
                Err(StoreError::Newer { path: path.to_owned(), found, known: MIGRATIONS.len() })
            }
            version => Ok(version),
        },
        Err(error) if error.sqlite_error_code() != Some(ErrorCode::NotADatabase) => {
            Err(error.into())
        }
        _ => Err(StoreError::Foreign(path.to_owned())),
    }
}
