#pragma once

namespace reprise::cli {

// `reprise settings`: every setting, as Markdown or as JSON. Returns the exit status.
int print_settings_reference(bool json);

}  // namespace reprise::cli
