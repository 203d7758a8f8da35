package report_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/wireproof/wireproof/framework/internal/report"
	"github.com/wireproof/wireproof/framework/internal/result"
)

func urlOf(t *testing.T, run result.Run) string {
	t.Helper()
	dir := t.TempDir()
	must(t, report.Write(dir, run))
	return "file://" + filepath.Join(dir, "index.html")
}

// targetInView is true if the element that the address names is drawn, within the window.
const targetInView = `(target => !!target?.checkVisibility() && Math.abs(target.getBoundingClientRect().top - innerHeight / 2) <= innerHeight / 2)
	(document.querySelector(":target"))`

func TestThePageInChromium(t *testing.T) {
	page, url := newTab(t), urlOf(t, stored(t, version2))
	page.emulate(t, 1280, "light")

	t.Run("a link opens its spec, finding or square", func(t *testing.T) {
		page.open(t, url)
		finding := eval[string](t, page, `document.querySelector(".list.mild [id]").id`)
		for anchor, says := range map[string]string{
			"C-LIFE-1": "it needs --disruptive", finding: "declare the port, or give its number", "shop.nodes.to.web": "the API server bridge admits the nodes",
		} {
			text := fmt.Sprintf(`document.getElementById(%q).closest("div")`, anchor)
			if page.open(t, url); eval[bool](t, page, text+".checkVisibility()") {
				t.Errorf("%s is open with no link", anchor)
			}
			if page.open(t, url+"#"+anchor); !eval[bool](t, page, targetInView) {
				t.Errorf("%s is not in view", anchor)
			}
			wantInOrder(t, eval[string](t, page, text+".innerText"), says)
		}
	})

	t.Run("the contents stay in view, and only what needs a look is unfolded", func(t *testing.T) {
		for _, width := range []int{360, 1280} {
			page.emulate(t, width, "light")
			page.open(t, url+"#section:specs")
			const below = `document.querySelector(":target h2").getBoundingClientRect().top >= document.querySelector("nav").getBoundingClientRect().bottom`
			if !eval[bool](t, page, `document.querySelector("nav").getBoundingClientRect().top == 0 && `+below) {
				t.Errorf("%d wide: the contents are out of view, or hide the heading", width)
			}
		}
		const marks = `[...document.querySelectorAll(":target summary > .mark")]
			.filter(mark => mark.checkVisibility()).map(mark => mark.textContent).join("")`
		if shown := eval[string](t, page, marks); !strings.HasPrefix(shown, "✕") || strings.ContainsAny(shown, "✓○") {
			t.Errorf("the specs on show are %q", shown)
		}
	})

	t.Run("every link leads somewhere", func(t *testing.T) {
		page.open(t, url)
		for _, link := range eval[[]string](t, page, `[...new Set([...document.querySelectorAll("a")].map(a => a.getAttribute("href")))]`) {
			eval[any](t, page, fmt.Sprintf(`document.querySelectorAll("details").forEach(each => each.open = false), location.hash = %q`, link))
			if !eval[bool](t, page, targetInView) {
				t.Errorf("%s is not in view", link)
			}
		}
	})

	t.Run("the keyboard reaches and opens everything", func(t *testing.T) {
		page.open(t, url)
		for range eval[int](t, page, `document.querySelectorAll("a, summary").length`) {
			page.press(t, "Tab")
			if eval[bool](t, page, `(document.activeElement.dataset.reached = "yes", document.activeElement.matches("details:not([open]) > summary"))`) {
				page.press(t, "Enter")
			}
		}
		const missed = `[...document.querySelectorAll(":is(a, summary):not([data-reached], .narrow *, .evidence *), details:not([open])")].map(each => each.outerHTML)`
		if left := eval[[]string](t, page, missed); len(left) > 0 {
			t.Errorf("not reached: %s", strings.Join(left, "\n"))
		}
		eval[any](t, page, `document.getElementById("shop.nodes.to.web:square").focus()`)
		for _, step := range [][2]string{{"Enter", "Back to the grid\nnodes → web"}, {"Tab", "Back to the grid"}, {"Enter", "○\u00a09443"}} {
			page.press(t, step[0])
			wantInOrder(t, eval[string](t, page, `document.activeElement.innerText`), step[1])
		}
	})

	t.Run("the picture is readable at each width, in light and dark", func(t *testing.T) {
		for _, width := range []int{360, 1280} {
			for _, scheme := range []string{"light", "dark"} {
				page.emulate(t, width, scheme)
				page.open(t, url)
				if faults := eval[[]string](t, page, unreadable); len(faults) > 0 {
					t.Errorf("%d wide, %s: %s", width, scheme, strings.Join(faults, "\n"))
				}
			}
		}
	})

	t.Run("text stays text, and nothing is fetched", func(t *testing.T) {
		const text = `"></text></svg></pre><img src=x><em>`
		for _, run := range []result.Run{saying(t, text), sayingInVersion2(t, text)} {
			page.open(t, urlOf(t, run))
			if n := eval[int](t, page, `document.querySelectorAll("img, em").length + performance.getEntriesByType("resource").length`); n > 0 {
				t.Errorf("%d elements or requests", n)
			}
			wantInOrder(t, eval[string](t, page, "document.body.innerText"), text)
		}
	})
}

// unreadable lists each text of the drawing on show that leaves its box, is small, or lacks WCAG's contrast of 4.5.
const unreadable = `{
	faults() {
		const canvas = new OffscreenCanvas(1, 1).getContext("2d", {willReadFrequently: true});
		const luminance = element => {
			canvas.fillStyle = getComputedStyle(element).fill;
			canvas.fillRect(0, 0, 1, 1);
			const [r, g, b] = [...canvas.getImageData(0, 0, 1, 1).data].map(c => ((c / 255 + .055) / 1.055) ** 2.4);
			return .2126 * r + .7152 * g + .0722 * b + .05;
		};
		const drawings = [...document.querySelectorAll(".picture svg")].filter(svg => svg.getBoundingClientRect().width);
		if (drawings.length != 1) return [drawings.length + " drawings are on show"];
		if (document.documentElement.scrollWidth > innerWidth) return ["the page scrolls sideways"];
		return [...drawings[0].querySelectorAll("rect ~ text")].flatMap(text => {
			const rect = text.parentNode.firstChild, inner = text.getBoundingClientRect(), outer = rect.getBoundingClientRect();
			const contrast = luminance(text) / luminance(rect);
			return [
				(inner.left < outer.left || inner.right > outer.right || inner.bottom > outer.bottom) && "leaves its box",
				parseFloat(getComputedStyle(text).fontSize) * text.getScreenCTM().a < 10 && "is small",
				Math.max(contrast, 1 / contrast) < 4.5 && "is faint",
			].filter(Boolean).map(fault => text.textContent + " " + fault);
		});
	}
}.faults()`
