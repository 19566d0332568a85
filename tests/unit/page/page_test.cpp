#include <gmock/gmock.h>

#include "common/page/chart.hpp"

namespace hanse {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;

TEST(Html, EscapesTextButNotMarkupOrNumbers) {
  EXPECT_EQ(html("<p title='{}'>{} {:.1f} {}</p>", std::string("'\""), "<&>{}", 0.26, html("<br>")).markup(),
            "<p title='&#39;&quot;'>&lt;&amp;&gt;{} 0.3 <br></p>");
}

TEST(Page, KeepsHostileTextAsTextInEveryBlock) {
  const std::string name = "</script><img src=x>\xff";
  const Html body = section(name, table({{name}}, {{name}}) + fact_list({{name, name, name}}) + bullets({name}) +
                                      chart(BarChart{.title = name, .groups = {name}, .bars = {{name, {1}}}}));
  EXPECT_THAT(render({.title = name, .subtitle = name, .body = body}), Not(HasSubstr("<img")));
}

TEST(Page, HasAScriptOnlyWhereItHasAChart) {
  EXPECT_THAT(render({.body = paragraph("<canvas")}), Not(HasSubstr("<script")));
  EXPECT_THAT(render({.body = chart(LineChart{})}), HasSubstr("Chart.js v"));
}

}  // namespace
}  // namespace hanse
