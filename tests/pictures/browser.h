/* Headless Chromium, driven over a pipe by its DevTools protocol. A test has one page. An exception
 * in the page fails the test. */
#pragma once

#include "../support/support.h"

/* Not under sanitizers, which have nothing to find in a browser. */
bool can_browse(void);
#define BROWSER_TEST(name) TEST_EACH(name, can_browse())

/* Starts the browser if need be, and returns when the page has settled. */
void browser_open(const char *url);
void browser_close(void);

/* `parameters` is a JSON object. Gives the result. */
Json *browser_send(const char *method, const char *parameters);

/* The value of an expression in the page, as text. */
const char *browser_evaluate(const char *expression);
#define text_of(selector) browser_evaluate("document.querySelector('" selector "').innerText")
void browser_await(const char *condition);
/* Until nothing is being loaded or drawn. */
void browser_settle(void);

/* In CSS pixels of the window. */
typedef struct {
    double x, y;
} Point;

/* These send what a user's devices would, and return when the page has settled. */
void browser_hover(Point point);
void browser_drag(Point from, Point to);
void browser_click(Point point);
void browser_click_on(const char *selector);
void browser_scroll(Point point, int pixels);
void browser_press(const char *key);
