//! Every extension request, with its parameters and result.

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::*;

/// An extension request.
pub trait Method {
    const NAME: &'static str;
    type Params: Serialize + DeserializeOwned + Send + 'static;
    type Result: Serialize + DeserializeOwned + Send + 'static;
}

/// Receives each method in turn, from [`each_method`].
pub trait MethodVisitor {
    fn visit<P: ts_rs::TS + 'static, R: ts_rs::TS + 'static>(&mut self, name: &'static str);
}

macro_rules! methods {
    ($($(#[$doc:meta])* $marker:ident = $name:literal: $params:ty => $result:ty;)*) => {
        $(
            $(#[$doc])*
            pub enum $marker {}

            impl Method for $marker {
                const NAME: &'static str = $name;
                type Params = $params;
                type Result = $result;
            }
        )*

        pub const METHOD_NAMES: &[&str] = &[$($name),*];

        pub fn each_method(visitor: &mut impl MethodVisitor) {
            $(visitor.visit::<$params, $result>($name);)*
        }
    };
}

methods! {
    ListCheckpoints = "_belay/checkpoint/list": SessionRef => CheckpointList;
    /// Writes nothing.
    PreviewRestore = "_belay/restore/preview": RestoreRequest => RestorePlan;
    DiffRestore = "_belay/restore/diff": PlannedFileRef => FileDiff;
    ApplyRestore = "_belay/restore/apply": RestoreRequest => RestorePlan;
    RedoRestore = "_belay/restore/redo": RestoreRequest => RestorePlan;
    RewindSession = "_belay/session/rewind": CheckpointRef => NewSession;
    ListChanges = "_belay/changes/list": SessionRef => Changes;
    DiffChange = "_belay/changes/diff": ChangeRef => FileDiff;
    ListJobs = "_belay/jobs/list": SessionRef => JobList;
    ReadJob = "_belay/jobs/output": JobRef => JobOutput;
    StopJob = "_belay/jobs/stop": JobRef => JobList;
    /// For `@` mentions. Send the chosen ones as `resource_link` blocks.
    FindFiles = "_belay/files/find": FileQuery => FileMatches;
    SteerSession = "_session/steer": Steer => Steered;
    ClearSteering = "_session/steer/clear": SessionRef => SteeringCleared;
    EditQueue = "_belay/queue/edit": QueueEdit => Empty;
    /// During a turn, it happens before the next request.
    CompactSession = "_kiro/session/compact": SessionRef => Compacted;
    ListRules = "_kiro/permissions/list": RuleQuery => RuleList;
    ExplainCall = "_kiro/permissions/explain": ExplainRequest => Explanation;
    GetPermissions = "_belay/permissions/get": SessionRef => Permissions;
    AddRules = "_belay/permissions/add": NewRules => Permissions;
    RevokeRule = "_belay/permissions/revoke": RuleRef => Permissions;
    ChoosePreset = "_belay/permissions/preset": PresetChoice => Permissions;
    GetSetup = "_belay/setup/get": SessionRef => SetupReport;
    AnswerTrust = "_belay/setup/trust": TrustAnswer => SetupReport;
    /// Fetches a Power and says what it would run. Runs and installs nothing.
    PreviewPower = "_belay/powers/preview": PowerSource => PowerPreview;
    InstallPower = "_belay/powers/install": PowerPreviewRef => SetupReport;
    RemovePower = "_belay/powers/remove": PowerRef => SetupReport;
    ListMcpServers = "_belay/mcp/list": SessionRef => McpServerList;
    AddMcpServer = "_belay/mcp/add": NewMcpServer => McpServerList;
    /// Sets `disabled` in the server's file.
    SwitchMcpServer = "_belay/mcp/switch": McpSwitch => McpServerList;
    RestartMcpServer = "_belay/mcp/restart": McpServerRef => McpServerList;
    SignInMcpServer = "_belay/mcp/signIn": McpServerRef => McpSignIn;
    SignOutMcpServer = "_belay/mcp/signOut": McpServerRef => McpServerList;
    GetStorage = "_belay/storage/get": Empty => Storage;
    CapStorage = "_belay/storage/cap": StorageCap => Storage;
    /// Expires every checkpoint.
    ClearStorage = "_belay/storage/clear": Empty => Storage;
    GetSettings = "_belay/settings/get": Empty => Settings;
    /// Looks for model servers on this machine.
    DiscoverServers = "_belay/connection/discover": Empty => ServerList;
    TestConnection = "_belay/connection/test": ConnectionTest => Server;
    SaveConnection = "_belay/connection/save": Connection => Settings;
    RemoveConnection = "_belay/connection/remove": ConnectionRef => Settings;
    PreferModels = "_belay/connection/prefer": ModelPreferences => Settings;
    GetSearch = "_belay/search/get": Empty => SearchSettings;
    /// The key goes to the keychain, never through here.
    SaveSearch = "_belay/search/save": SearchChoice => SearchSettings;
    /// Makes a scratch project, and a session on it that plays a recorded script.
    StartTour = "_belay/tour/start": Empty => NewSession;
    /// Sent by the harness to a client that holds the keychain.
    GetKey = "_belay/key/get": KeyRequest => KeyAnswer;
}
