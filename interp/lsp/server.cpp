#include "interp/lsp/server.hpp"

#include <boost/algorithm/hex.hpp>

#include <charconv>
#include <iostream>

#include "interp/lsp/features.hpp"
#include "runtime/value/text.hpp"

namespace mload::lsp {
namespace {

constexpr int parse_error = -32700;
constexpr int no_such_method = -32601;
constexpr int bad_parameters = -32602;

// Lines before the header are passed over, so that the server finds its way back after a malformed message.
std::optional<std::string> read_message() {
  constexpr std::string_view header = "CONTENT-LENGTH:";
  std::size_t length = 0;
  for (std::string line; std::getline(std::cin, line);) {
    if (const std::size_t at = to_upper(line).find(header); at != std::string::npos) {
      const std::string_view number = trim(std::string_view(line).substr(std::min(at + header.size(), line.size())));
      std::from_chars(number.begin(), number.end(), length);
    }
    if (line.size() > 1 || length == 0 || length > 2 * max_script_size) continue;
    std::string body(length, '\0');
    if (std::cin.read(body.data(), std::ssize(body))) return body;
  }
  return std::nullopt;
}

void send(Json message) {
  message["jsonrpc"] = "2.0";
  const std::string body = to_text(message);
  std::cout << "Content-Length: " << body.size() << "\r\n\r\n" << body << std::flush;
}

void send_error(const Json& id, int code, const std::string& message) {
  send({{"id", id}, {"error", {{"code", code}, {"message", message}}}});
}

std::string path_of(const std::string& uri) {
  std::string path = uri.substr(uri.starts_with("file://") ? 7 : 0);
  for (std::size_t at = path.find('%'); at != std::string::npos; at = path.find('%', at + 1))
    path.replace(at, 3, boost::algorithm::unhex(path.substr(at + 1, 2)));
  return path;
}

class Server {
 public:
  explicit Server(const Site& site) : linter_(site) {}

  int run() {
    while (const std::optional<std::string> body = read_message()) {
      const Json message = Json::parse(*body, nullptr, false);
      if (!message.is_object()) {
        send_error(nullptr, parse_error, "the message is not a JSON object");
      } else if (message.value("method", Json()) == "exit") {
        break;
      } else {
        handle(message);
      }
    }
    return is_shut_down_ ? 0 : 1;
  }

 private:
  void handle(const Json& message) try {
    const std::string method = message.value("method", "");
    const Json parameters = message.value("params", Json());
    if (!message.contains("id")) return notice(method, parameters);
    const auto reply = [&message](const Json& result) { send({{"id", message["id"]}, {"result", result}}); };
    is_shut_down_ |= method == "shutdown";
    if (method == "shutdown") return reply(nullptr);
    if (method == "initialize") return reply({{"capabilities", capabilities()}, {"serverInfo", {{"name", "mload"}}}});
    const auto feature = features().find(method);
    if (feature == features().end()) return send_error(message["id"], no_such_method, "there is no method " + method);
    reply(feature->second(documents_.at(parameters.at("textDocument").at("uri")), parameters));
  } catch (const std::exception& error) {
    if (message.contains("id")) send_error(message["id"], bad_parameters, error.what());
  }

  void notice(const std::string& method, const Json& parameters) {
    const bool opens = method == "textDocument/didOpen";
    if (!opens && method != "textDocument/didChange" && method != "textDocument/didClose") return;
    const std::string uri = parameters.at("textDocument").at("uri");
    Json found = Json::array();
    if (method == "textDocument/didClose") {
      documents_.erase(uri);
    } else {
      const Json& holder = opens ? parameters["textDocument"]
                                 : parameters.at("contentChanges").at(parameters["contentChanges"].size() - 1);
      found = diagnostics(
          documents_.insert_or_assign(uri, Document(path_of(uri), holder.at("text"), linter_)).first->second);
    }
    send({{"method", "textDocument/publishDiagnostics"}, {"params", {{"uri", uri}, {"diagnostics", found}}}});
  }

  lint::Linter linter_;
  std::map<std::string, Document> documents_;
  bool is_shut_down_ = false;
};

}  // namespace

int serve(const Site& site) { return Server(site).run(); }

}  // namespace mload::lsp
