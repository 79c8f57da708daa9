//! Cloud sessions, here or on another host.

use belay_protocol::*;

use crate::hosts;
use crate::unattended::unattended;

super::routes! {
    link:
    StartCloud(start) => match start.host.clone() {
        Some(host) => link.start_on(&host, start).await?,
        None => link.agent.start_cloud(start, unattended()).await?,
    },
    GetCloud(wanted) => link.session(&wanted.session_id)?.cloud_state()?,
    SetUpCloud(setup) => link.session(&setup.session_id)?.set_up(setup.command, unattended()).map(|()| Empty {})?,
    DeliverCloud(delivery) => link.session(&delivery.session_id)?.deliver(delivery.branch, link.peer.clone()).await?,
    ListHosts(_) => Hosts { hosts: hosts::list()?, serving: link.agent.is_host() },
    AddHost(new) => {
        link.refuse_guest(FailureCode::Invalid, "Hosts")?;
        hosts::add(&new).await?
    },
    RemoveHost(host) => {
        link.refuse_guest(FailureCode::Invalid, "Hosts")?;
        link.relay.hang_up(&hosts::find(&host.name)?);
        hosts::remove(&host.name).map(|()| Empty {})?
    },
    ListHostSessions(host) => link.sessions_on(&host.name).await?,
}
