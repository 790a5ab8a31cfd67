#include "search/engine_for_rules.hpp"

search::Engine search::engine_for_all_rules() {
    return engine_for_rules<AllRules>();
}
