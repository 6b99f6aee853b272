from graphql import build_schema, parse, validate

from app.api.graphql.schema import schema
from tests.harness import ROOT


def test_the_exported_schema_is_current():
    assert (ROOT / "schema.graphql").read_text() == f"{schema}\n", "Run scripts/export-schema."


def test_the_frontend_operations_fit_the_schema():
    operations = list((ROOT / "frontend-contract" / "operations").glob("*.graphql"))

    assert operations
    assert [
        error for path in operations for error in validate(build_schema(str(schema)), parse(path.read_text()))
    ] == []
