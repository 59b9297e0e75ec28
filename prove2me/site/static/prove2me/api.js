// Without validatorUrl, the page would show a badge from another site.
SwaggerUIBundle({ url: "/api/v1/schema", dom_id: "#api", validatorUrl: null, deepLinking: true, defaultModelsExpandDepth: 0 });
