//! Models, web search and the tour.

use belay_agent::Client;
use belay_protocol::*;

super::routes! {
    link:
    GetSettings(_) => link.agent.connections().settings(),
    DiscoverServers(_) => ServerList { servers: link.agent.connections().discover().await },
    TestConnection(test) => link.agent.connections().test(test, &|account| link.peer.key(account)).await?,
    SaveConnection(connection) => link.agent.change_connections(|saved| saved.save(connection))?,
    RemoveConnection(wanted) => link.agent.change_connections(|saved| saved.remove(wanted))?,
    PreferModels(preferences) => link.agent.change_connections(|saved| saved.prefer(preferences))?,
    GetSearch(_) => link.agent.search_settings(),
    SaveSearch(choice) => link.agent.save_search(choice).await?,
    StartTour(_) => link.agent.start_tour()?,
}
