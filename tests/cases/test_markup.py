import re

import pytest

from tickscope.cases import note_html


def test_markdown_is_rendered():
    html = note_html("**跳水** and [a source](https://example.com/?a=1&b=2)\n\n| a |\n|---|\n| 1 |")
    assert "<strong>跳水</strong>" in html
    assert 'rel="noopener noreferrer" href="https://example.com/?a=1&amp;b=2"' in html
    assert "<td>1</td>" in html


@pytest.mark.parametrize(
    "text",
    [
        "<script>alert(1)</script>",
        "<img src=x onerror=alert(1)>",
        '<a href="https://example.com">x</a>',
        "[x](javascript:alert(1))",
        "[x]( JaVaScRiPt:alert(1))",
        "[x](java&#115;cript:alert(1))",
        "<javascript:alert(1)>",
        "[x][1]\n\n[1]: javascript:alert(1)",
        "[x](data:image/png;base64,AAAA)",
        "[x](file:///notes.txt)",
        "![x](picture.png)",
    ],
)
def test_tags_and_unsafe_links_stay_text(text):
    assert set(re.findall(r"</?(\w+)", note_html(text))) == {"p"}


def test_an_image_becomes_a_link():
    assert set(re.findall(r"</?(\w+)", note_html("![x](https://example.com/a.png)"))) == {"p", "a"}


@pytest.mark.parametrize(
    ("text", "html"),
    [
        ("**注意：**撤单", "<strong>注意：</strong>撤单"),
        ("这是*“大单”*吗", "这是<em>“大单”</em>吗"),
        ("跌了**3.7%**以后**（约）**回升", "跌了<strong>3.7%</strong>以后<strong>（约）</strong>回升"),
        ("~~错了。~~对的", "<s>错了。</s>对的"),
        ("价格 * 数量 * 2，买_一_价", "价格 * 数量 * 2，买_一_价"),
        ("one\ntwo", "one<br>\ntwo"),
    ],
)
def test_emphasis_works_in_chinese_and_lines_stay_apart(text, html):
    assert note_html(text) == f"<p>{html}</p>\n"
