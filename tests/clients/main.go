package main

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
)

func must[Value any](value Value, err error) Value {
	if err != nil {
		panic(err)
	}
	return value
}

func main() {
	server, key, tenant, eventType := os.Args[1], os.Args[2], os.Args[3], os.Args[4]
	endpoint, url, delivery := os.Args[5], os.Args[6], os.Args[7]
	ctx := context.Background()
	client := must(NewClientWithResponses(server, WithRequestEditorFn(func(_ context.Context, request *http.Request) error {
		request.Header.Set("Authorization", "Bearer "+key)
		return nil
	})))
	after, yes := "After", true

	must(client.TenantsPutWithResponse(ctx, tenant, TenantsPutJSONRequestBody{Name: after}))
	must(client.EventTypesUpdateWithResponse(ctx, eventType, EventTypesUpdateJSONRequestBody{Deprecated: &yes}))
	must(client.EndpointsUpdateWithResponse(ctx, endpoint, EndpointPatch{Url: &url}))
	must(client.EndpointsUpdateWithResponse(ctx, endpoint, EndpointPatch{Description: &after}))
	// Config is a pointer to an anonymous struct, which is easiest to make by decoding.
	var patch EndpointPatch
	must(0, json.Unmarshal([]byte(`{"config": {}}`), &patch))
	fail := RetryPolicyPatchOnClientError("fail")
	patch.Config.RetryPolicy = &RetryPolicyPatch{OnClientError: &fail}
	must(client.EndpointsUpdateWithResponse(ctx, endpoint, patch))
	timeout := 900
	patch.Config.RetryPolicy, patch.Config.TimeoutMs = nil, &timeout
	updated := must(client.EndpointsUpdateWithResponse(ctx, endpoint, patch)).JSON200
	event := NewEvent{Tenant: &tenant, Type: eventType, Data: map[string]int{"amount": 4999}}
	receipt := must(client.EventsPublishWithResponse(ctx, nil, event)).JSON202

	fmt.Println("no canary:", must(client.CanaryGetWithResponse(ctx)).JSON200.Data == nil)
	fmt.Println("endpoints:", len(must(client.EndpointsListWithResponse(ctx, &EndpointsListParams{Tenant: &tenant})).JSON200.Data))
	fmt.Println("rate:", updated.Config.RateLimit.PerSecond)
	fmt.Println("attempt:", *must(client.DeliveriesGetWithResponse(ctx, delivery)).JSON200.Attempts[0].HttpStatus)
	fmt.Println("event:", must(client.EventsGetWithResponse(ctx, receipt.Id)).JSON200.Type)
	fmt.Println("admins are listed:", must(client.UsersListWithResponse(ctx, &UsersListParams{Admins: &yes})).JSON200.Data != nil)
	fmt.Println("caller:", must(client.MeGetWithResponse(ctx)).JSON200.Type)
	fmt.Println("steps in the statistics:", len(must(client.StatsGetWithResponse(ctx, &StatsGetParams{Tenant: &tenant})).JSON200.Series) > 0)
	fmt.Println("error:", must(client.TenantsGetWithResponse(ctx, "nobody")).ApplicationproblemJSONDefault.Code)
}
