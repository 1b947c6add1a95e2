import js from "@eslint/js";

// tsc knows the browser's globals, and checks the pages' names.
const pages = {
  files: ["sim/report/page/*.js", "real/console/*.js"],
  rules: { "no-undef": "off" },
};

export default [js.configs.recommended, pages];
