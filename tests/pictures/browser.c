#include "browser.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/socket.h>
#include <unistd.h>

static Run *browser;
static FILE *channel;
static const char *session;

static const char *find_browser(void)
{
    char *path = g_find_program_in_path("chromium");
    path = path ? path : g_find_program_in_path("chromium-browser");
    return path ? test_keep(path) : NULL;
}

bool can_browse(void)
{
    return can_mount() && !is_sanitized() && find_browser();
}

Json *browser_send(const char *method, const char *parameters)
{
    static int id;
    const char *request =
        format("{\"id\": %d, \"method\": \"%s\", \"params\": %s%s}", ++id, method, parameters,
               session ? format(", \"sessionId\": \"%s\"", session) : "");
    size_t size = strlen(request) + 1, room = 0;
    require(write(fileno(channel), request, size) == (ssize_t)size, "the browser does not listen");
    g_autofree char *line = NULL;
    while (getdelim(&line, &room, '\0', channel) > 0) {
        require(!strstr(line, "\"Runtime.exceptionThrown\""), "%s", line);
        if (!g_str_has_prefix(line, format("{\"id\":%d,", id)))
            continue;
        require(!strstr(line, "\"exceptionDetails\""), "%s: %s", request, line);
        return json_member(parse_json(line), "result");
    }
    test_fail(__FILE__, __LINE__, "the browser has ended: %s", run_wait(browser)->err);
}

static void start_browser(void)
{
    int ends[2];
    require(socketpair(AF_UNIX, SOCK_STREAM, 0, ends) == 0, "no socket pair");
    fcntl(ends[0], F_SETFD, FD_CLOEXEC);
    /* As root, it starts only without its sandbox. It ends when the test closes the socket. */
    browser = run_start(WORDS("bash", "-c", format("exec \"$@\" 3<&%d 4>&3", ends[1]), "bash",
                              find_browser(), "--headless", "--remote-debugging-pipe",
                              "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync",
                              "--disable-background-networking", "--disable-component-update",
                              "--no-proxy-server", "--window-size=1200,2000",
                              format("--user-data-dir=%s", scratch_path("browser")),
                              geteuid() == 0 ? "--no-sandbox" : NULL));
    close(ends[1]);
    channel = fdopen(ends[0], "r");
    Json *target = browser_send("Target.createTarget", "{\"url\": \"about:blank\"}");
    session = cell_text(
        browser_send("Target.attachToTarget", format("{\"targetId\": \"%s\", \"flatten\": true}",
                                                     cell_text(target, "targetId"))),
        "sessionId");
    browser_send("Runtime.enable", "{}");
}

static const char *quoted(const char *text)
{
    return json_object_to_json_string(test_keep(json_object_new_string(text)));
}

void browser_open(const char *url)
{
    if (!browser)
        start_browser();
    browser_send("Page.navigate", format("{\"url\": %s}", quoted(url)));
    browser_await(
        format("location.href === %s && document.readyState === 'complete'", quoted(url)));
    browser_settle();
}

void browser_close(void)
{
    fclose(channel);
    run_wait(browser);
}

const char *browser_evaluate(const char *expression)
{
    Json *answer = browser_send(
        "Runtime.evaluate", format("{\"expression\": %s, \"awaitPromise\": true}",
                                   quoted(format("Promise.resolve(%s).then(String)", expression))));
    return json_object_get_string(json_member(json_member(answer, "result"), "value"));
}

void browser_await(const char *condition)
{
    for (int tries = 0; !g_str_equal(browser_evaluate(condition), "true"); tries++) {
        require(tries < 2000, "%s never holds: %s", condition, text_of("body"));
        g_usleep(10000);
    }
}

void browser_settle(void)
{
    browser_evaluate("new Promise(requestAnimationFrame)");
    browser_await("document.querySelector('main').getAttribute('aria-busy') === 'false'");
}

static void send_mouse(const char *type, Point point, const char *more)
{
    browser_send("Input.dispatchMouseEvent", format("{\"type\": \"%s\", \"x\": %f, \"y\": %f%s}",
                                                    type, point.x, point.y, more));
}

void browser_hover(Point point)
{
    send_mouse("mouseMoved", point, "");
    browser_settle();
}

void browser_drag(Point from, Point to)
{
    const char *button = ", \"button\": \"left\", \"clickCount\": 1";
    send_mouse("mousePressed", from, button);
    send_mouse("mouseMoved", to, button);
    send_mouse("mouseReleased", to, button);
    browser_settle();
}

void browser_click(Point point)
{
    browser_drag(point, point);
}

void browser_click_on(const char *selector)
{
    const char *found = format("document.querySelector(%s)", quoted(selector));
    browser_evaluate(format("%s.scrollIntoView({block: 'nearest'})", found));
    const char *box = format("%s.getBoundingClientRect()", found);
    browser_click((Point){g_ascii_strtod(browser_evaluate(format("%s.x", box)), NULL) + 6,
                          g_ascii_strtod(browser_evaluate(format("%s.y", box)), NULL) + 6});
}

void browser_scroll(Point point, int pixels)
{
    send_mouse("mouseWheel", point, format(", \"deltaX\": 0, \"deltaY\": %d", pixels));
    browser_settle();
}

void browser_press(const char *key)
{
    browser_send("Input.dispatchKeyEvent", format("{\"type\": \"keyDown\", \"key\": \"%s\"}", key));
    browser_settle();
}
