//! A project's `.kiro/`, its Powers and its MCP servers.

use belay_protocol::*;

super::routes! {
    link:
    ListMcpServers(wanted) => link.session(&wanted.session_id)?.mcp_servers(),
    AddMcpServer(new) => link.session(&new.session_id)?.add_mcp_server(new).await?,
    SwitchMcpServer(switch) => link.session(&switch.session_id)?.switch_mcp_server(switch.name, switch.on).await?,
    RestartMcpServer(server) => link.session(&server.session_id)?.restart_mcp_server(&server.name)?,
    SignInMcpServer(server) => McpSignIn { url: link.session(&server.session_id)?.sign_in_to_mcp_server(&server.name).await? },
    SignOutMcpServer(server) => link.session(&server.session_id)?.sign_out_of_mcp_server(&server.name).await?,
    GetSetup(wanted) => link.session(&wanted.session_id)?.setup_report().await,
    AnswerTrust(answer) => link.session(&answer.session_id)?.answer_trust(answer.digest, answer.trusted).await?,
    PreviewPower(power) => link.session(&power.session_id)?.preview_power(&power.source).await?,
    InstallPower(power) => link.session(&power.session_id)?.install_power(power.preview_id).await?,
    RemovePower(power) => link.session(&power.session_id)?.remove_power(power.name).await?,
}
