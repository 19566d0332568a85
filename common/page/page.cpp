#include "common/page/page.hpp"

#include <openssl/evp.h>

#include <algorithm>

#include "common/base/digest.hpp"
#include "common/page/assets.hpp"

namespace hanse {
namespace {

/// The source that lets this one script run under the page's content security policy.
std::string script_source(std::string_view script) {
  const Bytes digest = sha256(script);
  std::array<unsigned char, 45> base64{};
  EVP_EncodeBlock(base64.data(), reinterpret_cast<const unsigned char*>(digest.data()), digest.size());
  return fmt::format("'sha256-{}'", reinterpret_cast<const char*>(base64.data()));
}

Html each(MarkupLiteral pattern, const std::vector<Html>& items) {
  Html all;
  for (const Html& item : items) all += html(pattern, item);
  return all;
}

Html each(MarkupLiteral pattern, const std::vector<Fact>& facts) {
  Html all;
  for (const Fact& fact : facts) all += html(pattern, fact.name, fact.value, fact.remark);
  return all;
}

}  // namespace

std::string render(const Page& page) {
  const bool has_charts = page.body.markup().contains("<canvas");
  const std::string script = has_charts ? fmt::format("{}\n{}", assets::kChartLibrary, assets::kChartScript) : "";
  const Html refresh =
      page.refresh_seconds > 0 ? html(R"(<meta http-equiv="refresh" content="{}">)", page.refresh_seconds) : Html();
  return fmt::format(R"(<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy"
      content="default-src 'none'; img-src data:; style-src 'unsafe-inline'; script-src {script_source}">
{refresh}<link rel="icon" href="data:,">
<title>{title}</title>
<style>{style}</style>
</head>
<body>
<header><p class="brand">Hanse</p><h1>{title}</h1><p>{subtitle}</p></header>
<main>
{body}</main>
<footer>Hanse {version}</footer>
{script}
</body>
</html>
)",
                     fmt::arg("script_source", has_charts ? script_source(script) : "'none'"),
                     fmt::arg("refresh", refresh.markup()), fmt::arg("title", Html(page.title).markup()),
                     fmt::arg("style", assets::kStylesheet), fmt::arg("subtitle", page.subtitle.markup()),
                     fmt::arg("body", page.body.markup()), fmt::arg("version", HANSE_VERSION),
                     fmt::arg("script", has_charts ? "<script>" + script + "</script>" : ""));
}

Html section(const Html& heading, const Html& content) {
  return html("<section><h2>{}</h2>\n{}</section>\n", heading, content);
}

Html paragraph(const Html& content) { return html("<p>{}</p>\n", content); }

Html small_print(const Html& content) { return html("<p class='small'>{}</p>\n", content); }

Html bullets(const std::vector<Html>& items) { return html("<ul>{}</ul>\n", each("<li>{}</li>\n", items)); }

Html notice(Tone tone, const Html& content) { return html("<p class='notice {}'>{}</p>\n", name_of(tone), content); }

Html badge(Tone tone, const Html& content) { return html("<span class='badge {}'>{}</span>", name_of(tone), content); }

Html code(const Html& content) { return html("<code>{}</code>", content); }

Html meter(double share) {
  return html("<span class='meter'><span style='width:{:.1f}%'></span></span>", 100 * std::clamp(share, 0.0, 1.0));
}

Html side_by_side(const std::vector<Html>& blocks) {
  return html("<div class='side-by-side'>{}</div>\n", each("<div>{}</div>\n", blocks));
}

Html headline_figures(const std::vector<Fact>& figures) {
  return html("<dl class='headline'>{}</dl>\n", each("<div><dt>{}</dt><dd>{}<small>{}</small></dd></div>\n", figures));
}

Html fact_list(const std::vector<Fact>& facts) {
  return html("<dl class='facts'>{}</dl>\n", each("<dt>{}</dt><dd>{} <small>{}</small></dd>\n", facts));
}

Html table(const std::vector<Heading>& headings, const std::vector<std::vector<Html>>& rows) {
  const auto alignment = [&](std::size_t column) { return headings.at(column).numeric ? "number" : "text"; };
  Html head;
  for (std::size_t column = 0; column < headings.size(); ++column) {
    head += html("<th scope='col' class='{}'>{}</th>", alignment(column), headings[column].text);
  }
  Html body;
  for (const auto& row : rows) {
    Html cells;
    for (std::size_t column = 0; column < row.size(); ++column) {
      cells += html("<td class='{}'>{}</td>", alignment(column), row[column]);
    }
    body += html("<tr>{}</tr>\n", cells);
  }
  return html("<div class='table'><table><thead><tr>{}</tr></thead>\n<tbody>{}</tbody></table></div>\n", head, body);
}

}  // namespace hanse
