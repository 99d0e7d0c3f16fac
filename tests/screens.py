"""A workshop's screen in a browser, worked by its English words whatever language it shows."""

from browser import settled
from playwright.sync_api import expect
from workshops import PASSPHRASE

from nile.basin.readers import reader_of
from nile.language import _, writing_for


class Screen:
    def __init__(self, page, language="en", basin=None):
        self.page, self.reader = page, reader_of(language, basin)

    def words(self, message, **values):
        with writing_for(self.reader):
            return _(message, **values)

    def text(self, message, **values):
        return self.page.get_by_text(self.words(message, **values))

    def sees(self, message, **values):
        expect(self.text(message, **values).first).to_be_visible()

    def button(self, message, **values):
        return self.page.get_by_role("button", name=self.words(message, **values), exact=True)

    def click(self, message, **values):
        self.button(message, **values).first.click()

    def field(self, message):
        return self.page.get_by_label(self.words(message), exact=True)

    def number(self, name):
        """The first field whose label has this name of the basin's in it."""
        return self.page.get_by_role(
            "spinbutton", name=self.words("{name}", name=name).strip("\u2067\u2068\u2069")
        ).first

    def enter(self, name, value):
        self.number(name).fill(value)
        self.page.keyboard.press("Enter")

    def choose(self, label, option):
        """By typing, which opens the list whether or not a click has."""
        settled(self.page)
        (box := self.page.get_by_role("combobox", name=self.words(label))).click()
        box.fill(option)
        self.page.get_by_role("option", name=option).first.click()

    def unlock(self, country, first_time=False):
        if not self.field("Passphrase").is_visible():
            settled(self.page)
            if self.page.locator(".st-key-lock details").get_attribute("open") is None:
                self.page.locator(".st-key-lock summary").click()
        self.field("Passphrase").fill(f"{PASSPHRASE} of {country}")
        if first_time:
            self.field("The same again").fill(f"{PASSPHRASE} of {country}")
        self.click("Set the passphrase" if first_time else "Unlock")
        expect(self.button("Lock our seat")).to_be_visible()

    def open_notes(self):
        settled(self.page)
        self.page.locator("summary", has_text=self.words("Our notes")).click()
        expect(self.field("A new note")).to_be_visible()

    def add_clause(self, title):
        settled(self.page)
        self.click("Add a clause")
        self.page.get_by_role("menuitem", name=self.words(title)).click()
        expect(self.button("Remove this clause")).to_be_visible()
        settled(self.page)
