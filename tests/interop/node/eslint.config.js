import js from "@eslint/js";

// tsc knows the browser's globals, and checks the page's names.
const page = { files: ["sim/report/page/*.js"], rules: { "no-undef": "off" } };

export default [js.configs.recommended, page];
