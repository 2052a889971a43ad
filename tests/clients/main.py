import sys

from hookhaul_client import AuthenticatedClient, models
from hookhaul_client.api.canary import canary_get
from hookhaul_client.api.deliveries import deliveries_get
from hookhaul_client.api.endpoints import endpoints_list, endpoints_update
from hookhaul_client.api.event_types import event_types_update
from hookhaul_client.api.events import events_get, events_publish
from hookhaul_client.api.me import me_get
from hookhaul_client.api.stats import stats_get
from hookhaul_client.api.tenants import tenants_get, tenants_put
from hookhaul_client.api.users import users_list

server, key, tenant, event_type, endpoint, url, delivery = sys.argv[1:]
client = AuthenticatedClient(base_url=server, token=key)


def call(operation, *path, **fields):
    return operation.sync(*path, client=client, **fields)


def show(name, value):
    print(f"{name}: {str(value).lower()}")


call(tenants_put, tenant, body=models.TenantsPutBody(name="After"))
call(event_types_update, event_type, body=models.EventTypesUpdateBody(deprecated=True))
call(endpoints_update, endpoint, body=models.EndpointPatch(url=url))
call(endpoints_update, endpoint, body=models.EndpointPatch(description="After"))
policy = models.RetryPolicyPatch(on_client_error=models.RetryPolicyPatchOnClientErrorType1.FAIL)
for config in [{"retry_policy": policy}, {"timeout_ms": 900}]:
    patch = models.EndpointPatch(config=models.EndpointPatchConfigType0(**config))
    updated = call(endpoints_update, endpoint, body=patch)
receipt = call(events_publish, body=models.NewEvent(tenant=tenant, type_=event_type, data={"amount": 4999}))

show("no canary", call(canary_get).data is None)
show("endpoints", len(call(endpoints_list, tenant=tenant).data))
show("rate", updated.config.rate_limit.per_second)
show("attempt", call(deliveries_get, delivery).attempts[0].http_status)
show("event", call(events_get, receipt.id).type_)
show("admins are listed", isinstance(call(users_list, admins=True).data, list))
show("caller", call(me_get).type_)
show("steps in the statistics", len(call(stats_get, tenant=tenant).series) > 0)
show("error", call(tenants_get, "nobody").code)
