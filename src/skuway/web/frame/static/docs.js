SwaggerUIBundle({
  url: "/openapi.json",
  dom_id: "#reference",
  tagsSorter: "alpha",
  defaultModelsExpandDepth: -1,
  // Its default sends the description's address to an outside service.
  validatorUrl: null,
});
