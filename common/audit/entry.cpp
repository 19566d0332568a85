#include "common/audit/entry.hpp"

#include <fmt/format.h>

#include <cmath>
#include <nlohmann/json.hpp>

namespace hanse::audit {
namespace {

constexpr std::array kTypes{"ledger",  "certificate", "policy", "data",    "offer",    "job", "answer",
                            "refusal", "end",         "raise",  "restore", "recovery", "seal"};
static_assert(kTypes.size() == std::variant_size_v<Event>);

template <class T, class Kind>
concept Is = std::same_as<std::remove_const_t<T>, Kind>;

/// Calls `field(name, member)` for each member. Writing and reading both go through here, so they cannot differ.
/// A name that starts with a question mark is left out where its member has the default value.
template <class T, class Field>
void each_field(T& e, Field field) {
  const auto all = [&](auto&&... pairs) { (field(pairs.first, pairs.second), ...); };
  const auto f = []<class Member>(const char* name, Member& member) {
    return std::pair<const char*, Member&>(name, member);
  };
  if constexpr (Is<T, Created>) {
    all(f("version", e.version), f("bank", e.bank), f("unit", e.unit), f("budget", e.budget), f("delta", e.delta),
        f("validation_share", e.validation_share), f("test_share", e.test_share), f("key_check", e.key_check),
        f("simulation", e.simulation));
  } else if constexpr (Is<T, Signer>) {
    all(f("chain", e.chain));
  } else if constexpr (Is<T, PolicySet>) {
    all(f("budget", e.budget), f("job_limit", e.job_limit), f("queries", e.queries), f("approval", e.approval),
        f("anchored", e.anchored), f("?secure_aggregation", e.peers));
  } else if constexpr (Is<T, Peers>) {
    all(f("honest", e.honest), f("banks", e.banks));
  } else if constexpr (Is<T, Pin>) {
    all(f("bank", e.bank), f("key", e.key));
  } else if constexpr (Is<T, Masked>) {
    all(f("roster", e.roster), f("banks", e.banks), f("attempt", e.attempt), f("honest", e.honest));
  } else if constexpr (Is<T, DataLoaded>) {
    all(f("tag", e.tag), f("folds_by", e.folds_by));
  } else if constexpr (Is<T, Offered>) {
    all(f("job", e.offer.job), f("analyst", e.offer.analyst), f("description", e.offer.description),
        f("schema", e.offer.schema_hash), f("queries", e.offer.kinds), f("limits", e.offer.runs),
        f("?secure_aggregation", e.offer.secure_aggregation));
  } else if constexpr (Is<T, RunLimit>) {
    all(f("run", e.run), f("most_train", e.most[0]), f("most_validation", e.most[1]), f("most_test", e.most[2]));
  } else if constexpr (Is<T, JobMoved>) {
    all(f("job", e.job), f("state", e.state), f("reason", e.reason));
  } else if constexpr (Is<T, Answered>) {
    all(f("job", e.job), f("run", e.debit.run), f("sequence", e.debit.sequence), f("kind", e.debit.kind),
        f("purpose", e.purpose), f("unit", e.unit), f("fold", e.debit.fold), f("", e.debit.cost), f("query", e.query),
        f("?masked", e.debit.masked), f("noised_answer", e.answer.values));
  } else if constexpr (Is<T, Refused>) {
    all(f("job", e.job), f("analyst", e.analyst), f("reason", e.reason), f("unlogged", e.unlogged));
  } else if constexpr (Is<T, Ended>) {
    all(f("job", e.job), f("outcome", e.outcome), f("models", e.models));
  } else if constexpr (Is<T, BudgetRaised>) {
    all(f("budget", e.budget), f("by", e.by), f("reason", e.reason));
  } else if constexpr (Is<T, Restored>) {
    all(f("charge", e.charge), f("by", e.by), f("reason", e.reason));
  } else if constexpr (Is<T, Recovered>) {
    all(f("bytes", e.bytes));
  } else {
    all(f("signature", e.signature));
  }
}

template <class T>
concept List = std::same_as<T, std::vector<typename T::value_type>>;

template <class T>
concept Optional = std::same_as<T, std::optional<typename T::value_type>>;

using Written = nlohmann::ordered_json;

template <class T>
Written write(const T& value);

/// A cost with no name is an answer's, and stands beside its mechanism among the entry's own fields.
template <class T>
void write_fields(const T& record, Written& json) {
  each_field(record, [&]<class Member>(const char* name, const Member& member) {
    if constexpr (Is<Member, Cost>) {
      if (*name == '\0') {
        json["mechanism"] = name_of(mechanism_of(member));
        return json.update(write(member));
      }
    }
    if (*name != '?') {
      json[name] = write(member);
    } else if (member != Member{}) {
      json[name + 1] = write(member);
    }
  });
}

template <class T>
Written write(const T& value) {
  if constexpr (std::is_enum_v<T>) {
    return name_of(value);
  } else if constexpr (Is<T, Epsilon>) {
    return value.value();
  } else if constexpr (Optional<T>) {
    return value ? write(*value) : Written();
  } else if constexpr (Is<T, Cost>) {
    return {{value.index() == 0 ? "epsilon" : "rho", epsilon_or_rho(value)}};
  } else if constexpr (Is<T, RunLimit> || Is<T, Peers> || Is<T, Pin> || Is<T, Masked>) {
    Written json;
    write_fields(value, json);
    return json;
  } else if constexpr (List<T>) {
    Written::array_t list;
    list.reserve(value.size());
    for (const auto& item : value) list.push_back(write(item));
    return list;
  } else {
    return value;
  }
}

using Parsed = nlohmann::json;

template <class Amount>
Amount amount_of(const Parsed& json) {
  const double units = json.get<double>() * Amount::kUnitsInOne;
  if (!(units >= 0 && units < 0x1p61)) fail("a privacy cost is {}, which is out of range", json.get<double>());
  return {std::llround(units)};
}

template <class T>
void read(const Parsed& json, T& value) {
  if constexpr (std::is_enum_v<T>) {
    value = parse_name<T>(json.get<std::string>(), "a field");
  } else if constexpr (Is<T, Epsilon>) {
    value = amount_of<Epsilon>(json);
  } else if constexpr (Optional<T>) {
    if (!json.is_null()) read(json, value.emplace());
  } else if constexpr (Is<T, Cost>) {
    value = json.contains("rho") ? Cost(amount_of<Rho>(json["rho"])) : amount_of<Epsilon>(json.at("epsilon"));
    if (json.contains("mechanism") && json["mechanism"] != name_of(mechanism_of(value))) {
      fail("its cost is not of its mechanism's kind");
    }
  } else if constexpr (List<T>) {
    for (const Parsed& item : json.get_ref<const Parsed::array_t&>()) read(item, value.emplace_back());
  } else if constexpr (std::is_integral_v<T> && !Is<T, bool>) {
    if (!json.is_number_integer() || !std::in_range<T>(json.get<std::int64_t>())) fail("expected a whole number");
    value = json.get<T>();
  } else if constexpr (std::is_arithmetic_v<T> || Is<T, std::string>) {
    json.get_to(value);
  } else {
    each_field(value, [&](const char* name, auto& member) {
      if (*name != '?') {
        read(*name == '\0' ? json : json.at(name), member);
      } else if (json.contains(name + 1)) {
        read(json[name + 1], member);
      }
    });
  }
}

template <std::size_t Index = 0>
Event event_of(const Parsed& json, const std::string& type) {
  if constexpr (Index == kTypes.size()) {
    fail("its type is {:?}, which this version of Hanse does not know", type.substr(0, 40));
  } else {
    if (type != kTypes[Index]) return event_of<Index + 1>(json, type);
    std::variant_alternative_t<Index, Event> event;
    read(json, event);
    return event;
  }
}

}  // namespace

std::string encode(const Entry& entry) {
  Written json{{"line", entry.line},
               {"time", to_text(entry.time)},
               {"previous", entry.previous},
               {"type", kTypes.at(entry.event.index())}};
  json.get_ref<Written::object_t&>().reserve(16);
  std::visit([&](const auto& event) { write_fields(event, json); }, entry.event);
  return json.dump(-1, ' ', false, Written::error_handler_t::replace);
}

Entry decode_entry(std::string_view line) try {
  const Parsed json = Parsed::parse(line);
  if (json.contains("version") && json["version"] != kVersion) {
    fail("the log is not of version {}: use a newer Hanse", kVersion);
  }
  Entry entry{.time = parse_moment(json.at("time").get<std::string>()),
              .previous = json.at("previous").get<std::string>(),
              .event = event_of(json, json.at("type").get<std::string>())};
  read(json.at("line"), entry.line);
  return entry;
} catch (const Parsed::exception& error) {
  fail("it is not a log entry ({:.200})", error.what());
}

}  // namespace hanse::audit
