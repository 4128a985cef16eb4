// Holds the pages to the browsers in package.json, of which Safari 15.4 is the oldest. Biome does all other linting.

import css from "@eslint/css";
import compat from "eslint-plugin-compat";
import escompat from "eslint-plugin-escompat";

// All of Baseline 2021 is in Safari 15.4. So are these, by MDN's tables, although some other browser had them later.
const BASELINE = {
  available: 2021,
  allowProperties: ["accent-color", "appearance", "color-scheme", "outline", "rotate", "scale", "translate"],
  allowPropertyValues: { "overflow-wrap": ["anywhere"] },
  allowSelectors: ["backdrop", "focus-visible", "has"],
  allowUnits: ["dvh"],
};

export default [
  ...[compat.configs["flat/recommended"], escompat.configs["flat/recommended"]]
    .flat()
    .map((config) => ({ ...config, files: ["**/*.js"], settings: { lintAllEsApis: true } })),
  {
    files: ["**/*.css"],
    language: "css/css",
    plugins: { css },
    rules: {
      "css/use-baseline": ["error", BASELINE],
      "no-restricted-syntax": [
        "error",
        { selector: "FeatureRange", message: "Write min-width or max-width." },
        // The rule above doesn't look into a custom property.
        { selector: "Raw[value=/(^|[^a-z-])(?!(calc|clamp|max|min|var)\\()[a-z-]+\\(/]", message: "Use a plain value." },
      ],
    },
  },
];
