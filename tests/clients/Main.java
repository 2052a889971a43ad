import java.util.Map;
import org.openapitools.client.ApiClient;
import org.openapitools.client.ApiException;
import org.openapitools.client.api.*;
import org.openapitools.client.model.*;

public class Main {
  public static void main(String[] args) throws Exception {
    String server = args[0], key = args[1], tenant = args[2], type = args[3];
    String endpoint = args[4], url = args[5], delivery = args[6];
    var client = new ApiClient().setBasePath(server);
    client.setBearerToken(key);
    var tenants = new TenantsApi(client);
    var endpoints = new EndpointsApi(client);
    var events = new EventsApi(client);

    tenants.tenantsPut(tenant, new TenantsPutRequest().name("After"));
    new EventTypesApi(client).eventTypesUpdate(type, new EventTypesPutRequest().deprecated(true));
    endpoints.endpointsUpdate(endpoint, new EndpointPatch().url(url));
    endpoints.endpointsUpdate(endpoint, new EndpointPatch().description("After"));
    var policy = new RetryPolicyPatch().onClientError(RetryPolicyPatch.OnClientErrorEnum.FAIL);
    endpoints.endpointsUpdate(endpoint, new EndpointPatch().config(new NewEndpointConfig().retryPolicy(policy)));
    var updated = endpoints.endpointsUpdate(endpoint, new EndpointPatch().config(new NewEndpointConfig().timeoutMs(900)));
    var receipt = events.eventsPublish(new NewEvent().tenant(tenant).type(type).data(Map.of("amount", 4999)), null);

    print("no canary", new CanaryApi(client).canaryGet().getData() == null);
    print("endpoints", endpoints.endpointsList(tenant, null, null, null).getData().size());
    print("rate", updated.getConfig().getRateLimit().getPerSecond());
    print("attempt", new DeliveriesApi(client).deliveriesGet(delivery).getAttempts().get(0).getHttpStatus());
    print("event", events.eventsGet(receipt.getId()).getType());
    print("admins are listed", new UsersApi(client).usersList(null, true, null, null).getData() != null);
    print("caller", new MeApi(client).meGet().getType());
    print("steps in the statistics", !new StatsApi(client).statsGet(tenant, null, null, null, null).getSeries().isEmpty());
    try {
      tenants.tenantsGet("nobody");
    } catch (ApiException error) {
      print("error", Problem.fromJson(error.getResponseBody()).getCode());
    }
  }

  static void print(String name, Object value) {
    System.out.println(name + ": " + value);
  }
}
