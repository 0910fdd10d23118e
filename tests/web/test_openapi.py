import json
import re


def test_every_reference_resolves_and_records_of_one_name_stay_apart(make_client, tenant):
    description = make_client(tenant, None).get("/openapi.json").json()
    schemas = description["components"]["schemas"]

    def resolved(schema):
        return resolved(schemas[schema["$ref"].split("/")[-1]]) if "$ref" in schema else schema

    reply = description["paths"]["/api/overview"]["get"]["responses"]["200"]
    overview = resolved(reply["content"]["application/json"]["schema"])["properties"]

    assert set(re.findall(r'#/components/schemas/([^"]+)', json.dumps(description))) <= set(schemas)
    assert "queued" in resolved(overview["jobs"]["propertyNames"])["enum"]
    assert "live" in resolved(overview["products"]["propertyNames"])["enum"]
    assert "admin" in schemas["Scope"]["enum"]
