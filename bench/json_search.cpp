// A short program whose templates expand into thousands of small functions with long names.
// It patches a document in JSON or CBOR, and prints its strings that match a regular expression.

#include <iostream>
#include <map>
#include <nlohmann/json.hpp>
#include <regex>
#include <string>

int main(int argc, char **argv) {
  if (argc != 3) {
    std::cerr << "usage: json_search PATTERN PATCH < DOCUMENT\n";
    return 2;
  }
  const std::regex pattern(argv[1]);
  const auto patch = nlohmann::json::parse(std::string(argv[2]));
  const auto document = std::cin.peek() == '{' ? nlohmann::json::parse(std::cin)
                                               : nlohmann::json::from_cbor(std::cin);
  const auto leaves = document.patch(patch).flatten();
  std::map<std::string, std::string> found;
  for (const auto &leaf : leaves.items()) {
    if (!leaf.value().is_string())
      continue;
    const auto text = leaf.value().get<std::string>();
    if (std::regex_search(text, pattern))
      found[leaf.key()] = std::regex_replace(text, pattern, "[$&]");
  }
  std::cout << nlohmann::ordered_json(found).dump(2) << "\n";
}
