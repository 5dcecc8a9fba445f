"""Writes the `messages` example's data: messages to a clinic, each made from a pattern for one kind of request.

In a pattern, [a|b] is a choice, and {name} is one of the `PHRASES`.
"""

import csv
import random
import re
from pathlib import Path

FILE = Path(__file__).parent / "neurowire_resources" / "data" / "messages.csv"
EACH = 400  # messages for each request
WITH_BACKGROUND = 0.35  # the share that also mention something which they do not ask about
WITH_A_SLIP = 0.25  # of the finger
VAGUE = 0.03  # the share that do not say what they want

PHRASES = {
    "can": "[Can|Could|Would] you [please |]",
    "want": "[I need|I'd like|I would like|I want|I am hoping|I'm trying]",
    "when": "[on Monday|on Tuesday|on Wednesday|on Thursday|on Friday|tomorrow|today|next week|this week|next month"
    "|this afternoon|in the morning|after work|as soon as possible|at 3pm|before the weekend]",
    "ago": "[last week|yesterday|on Monday|two weeks ago|last month|a few days ago|ten days ago|on Friday]",
    "who": "[the doctor|a doctor|the nurse|my GP|a GP|someone|the midwife|the physio|my usual doctor]",
    "kin": "[son|daughter|mother|father|husband|wife|baby|partner|child|toddler]",
    "visit": "[appointment|appointment|check-up|visit|consultation|follow-up|appt|annual review|flu jab|vaccination]",
    "drug": "[inhaler|insulin|blood pressure tablets|pills|medication|medicine|meds|antibiotics|metformin|statins"
    "|painkillers|eye drops|cream|antidepressants|thyroid tablets|birth control|tablets]",
    "test": "[blood test|X-ray|scan|MRI|urine sample|biopsy|swab|ECG|lab work|cholesterol test|ultrasound|smear test"
    "|blood work|test|labs|CT scan]",
    "ill": "[a headache|a fever|a bad cough|a rash|a sore throat|chest pain|back pain|a high temperature|diarrhoea"
    "|a swollen ankle|earache|stomach cramps|a lump|a cold|the flu|a migraine|trouble breathing|an infection]",
    "part": "[knee|head|back|stomach|chest|shoulder|ear|eye|foot|throat|tooth|arm|leg|skin|neck|hand]",
    "feel": "[dizzy|sick|very tired|short of breath|faint|unwell|anxious|weak|feverish|ill|nauseous|depressed]",
    "form": "[sick note|doctor's note|medical certificate|referral letter|letter|form|vaccination record|fit note"
    "|referral|medical report]",
    "asker": "[my employer|work|school|my insurer|the airline|the university|the specialist|my visa|my boss]",
    "money": "[bill|invoice|charge|fee|payment|balance|statement|co-pay]",
    "staff": "[the receptionist|the nurse|the doctor|your staff|the team|everyone at the front desk]",
    "place": "[the clinic|the surgery|the practice|your office|the building|reception]",
}
REQUESTS = {
    "appointment": [
        "{want} to [book|make|schedule|arrange|get] [an appointment|a {visit}] [{when}|with {who}|for my {kin}]",
        "{can}[move|cancel|change|reschedule|postpone|rebook|confirm] my {visit}[ {when}|]?",
        "[Can|Could|May] I [see|speak to|come in to see|get in with] {who} {when}?",
        "[Is there|Do you have|Have you got] [a slot|anything free|any availability|an opening|a cancellation] {when}?",
        "I [can't make it|won't be able to come|cannot attend|am running late] {when}[, can we find another time?|]",
        "[What time|When|Which day] is my [next |]{visit}?",
        "Is {who} [free|available] {when}?",
        "[Please book|Put|Fit] me in [{when}|for a {test} {when}|to talk about my {drug}]",
        "I [missed|forgot] my {visit} {ago} and need [a new one|another date]",
    ],
    "prescription": [
        "I [have run out of|am running low on|am almost out of|have lost|need more] my {drug}",
        "{can}[renew|refill|reorder|repeat|top up] my [{drug}|prescription]?",
        "{want} [a refill|a repeat prescription|another month|a new script] [of my {drug}|]",
        "{can}send [my {drug}|the prescription] to [the pharmacy|my chemist|a different pharmacy]?",
        "The [pharmacy|chemist] [has no refills left for|has not received the order for|is out of] my {drug}",
        "Is my [prescription|{drug}] ready to [collect|pick up]?",
        "[Can|Could] I [have|get] [some more|extra|another box of] {drug}[ for my trip| for my {kin}|]?",
        "My {kin} needs [more|a refill of|a new prescription for] {drug}",
    ],
    "results": [
        "[Are|Have you got|Do you have] [my|the] [{test} |]results[ back| in| ready|][ yet|]?",
        "I had [a|my] {test} {ago} and [have heard nothing|am still waiting|wondered what it showed]",
        "[What did|Do you know what] my {test} [show|say|find]?",
        "[Was|Is] my [{kin}'s |]{test} [normal|OK|clear|positive or negative|all right]?",
        "{can}[explain|send me|tell me|go over] [the results of|the findings from|the numbers in] my {test}?",
        "[When will|How long until] [I hear about|I get the outcome of|the lab report on] my {test}?",
        "[Any news|Any update|Has anything come back] [on|from] [the|my] {test}?",
        "What [was|is] my [cholesterol|blood sugar|iron|vitamin D|thyroid] [level|reading|result]?",
    ],
    "advice": [
        "I [have|have had|have got|woke up with] {ill}[ since {ago}| for three days|][. What should I do?|]",
        "My {kin} [has|has had|came home with] {ill}[. Should I be worried?|, is that serious?| and won't eat|]",
        "My {part} [hurts|is swollen|is very painful|is itchy|aches|is bleeding|is sore|feels numb][ a lot|]",
        "I [feel|am feeling|keep feeling|have been] {feel}[ all the time| after taking my {drug}| and can't sleep|]",
        "Is it [safe|OK|normal] to [drink|drive|exercise|take aspirin] [with {ill}|while on {drug}|when pregnant]?",
        "I [fell and hurt|cut|burned|twisted|banged] my {part}[ {ago}|][. Do I need to go to hospital?|]",
        "What can I [do about|take for] {ill}?",
        "[I keep|My {kin} keeps] [vomiting|coughing|throwing up|wheezing|fainting][ and it is getting worse|]",
    ],
    "bill": [
        "I [was|have been|think I was] [charged|billed] [twice|too much|the wrong amount] for my [{visit}|{test}]",
        "How much [is|does it cost for|will I pay for|do you charge for] a [{visit}|{test}|{form}]?",
        "[Can|How do|Where can] I pay [my {money}|what I owe][ online| by card| in instalments|]?",
        "Does my insurance [cover|pay for] [the|a] [{test}|{visit}|{drug}]?",
        "{want} to [query|dispute|ask about|settle] [this|the|my] {money}[ from {ago}|]",
        "{can}send me [a receipt|a refund|an itemised {money}|my money back]?",
        "[What do I owe|How much do I owe you|What is the price|Do you accept my insurance|Why is my {money} so high]?",
        "I [can't afford|don't understand|already paid] the {money}",
    ],
    "paperwork": [
        "I need a {form} for {asker}",
        "{can}[sign|fill in|write|complete|email me|print] [a|my|the] {form}[ for {asker}|]?",
        "{want} to [get a copy of|transfer|see|request] my [medical records|notes|file|medical history]",
        "[Please update|I have changed|I need to change] my [address|phone number|surname|details|email]",
        "How do I [register|sign up|register my {kin}|join] [as a new patient|with {place}]?",
        "Is [my|the] {form} [ready|done|signed][ yet| to collect|]?",
        "I was off [sick|with {ill}] {ago} and {asker} wants [proof|it in writing|a {form}|some documents]",
    ],
    "directions": [
        "[What time|When] [do you|does {place}] [open|close|shut][ {when}| on Saturdays|]?",
        "[Are you|Is {place}] [open|closed] [{when}|on Sunday|at the weekend|on public holidays|late|at lunchtime]?",
        "What are your [opening |office |]hours?",
        "Where [can I park|is the car park|is the entrance|are you located|is {place}|do I go for my {test}]?",
        "[How do I get to|Which bus goes to|What is the address of|What is the best way to|I can't find] {place}",
        "[Is there|Do you have] [parking|wheelchair access|a lift|a ramp|a train station nearby|a map]?",
    ],
    "feedback": [
        "{staff} was [so kind|wonderful|very helpful|lovely|excellent|great|rude|unhelpful|dismissive][ {ago}|]",
        "{want} to [make a complaint|complain|say thank you|give some feedback] about [my {visit}|{staff}|the service]",
        "I waited [two hours|ages|45 minutes on the phone] [and nobody apologised|which is unacceptable|again]",
        "Thank you [so much |]for [looking after my {kin}|your care|all your help|seeing me so quickly]",
        "I am [very unhappy|disappointed|angry|really pleased|so grateful|not happy] with [how I was treated|{staff}]",
        "The [waiting room|service|phone line|care] [was|is] [terrible|dirty|awful|brilliant|a disgrace|the best]",
    ],
}
BACKGROUND = [
    "I saw {who} {ago}",
    "I had a {test} {ago}",
    "I have {ill}",
    "I am on {drug}",
    "My {visit} was {ago}",
    "I am away {when}",
    "I tried to phone {ago} but nobody answered",
    "I paid the {money} {ago}",
    "I got your letter",
    "It is about my {kin}",
    "{staff} told me to write",
]
UNCLEAR = "[Please call me back|Can someone ring me|Any news|Is it ready|I have a question] [{when}|about my {kin}|]"
GREETING = "[|||||Hi, |Hello. |Good morning. |Hi there, |Sorry to bother you. |Dear doctor, |Quick question: ]"
ENDING = "[|||||| Thanks.| Thank you!| Please let me know.| Many thanks.| It is urgent.| Please help.]"


def filled(pattern: str, chance: random.Random) -> str:
    while found := re.search(r"\[([^\[\]]*)\]|\{(\w+)\}", pattern):
        chosen = PHRASES[found[2]] if found[2] else chance.choice(found[1].split("|"))
        pattern = pattern[: found.start()] + chosen + pattern[found.end() :]
    return pattern


def sentence(pattern: str, chance: random.Random) -> str:
    text = " ".join(filled(pattern, chance).split())
    text = re.sub(r"\b([Aa]) (?=a|e|i|o|ultra|X-|MRI|ECG)", r"\1n ", text)
    return text[0].upper() + text[1:] + ("" if text[-1] in ".?" else ".")


def with_a_slip(text: str, chance: random.Random) -> str:
    place = chance.randrange(1, len(text) - 1)
    slipped = chance.choice([text[place + 1], text[place + 1] + text[place]])
    return text[:place] + slipped + text[place + 2 :]


def message(request: str, chance: random.Random) -> str:
    sentences = [sentence(UNCLEAR if chance.random() < VAGUE else chance.choice(REQUESTS[request]), chance)]
    if chance.random() < WITH_BACKGROUND:
        sentences.insert(chance.randrange(2), sentence(chance.choice(BACKGROUND), chance))
    text = filled(GREETING, chance) + " ".join(sentences) + filled(ENDING, chance)
    if chance.random() < WITH_A_SLIP:
        text = with_a_slip(text, chance)
    return chance.choice([text, text, text.lower().rstrip(".?")])


def main() -> None:
    chance = random.Random(0)
    rows: dict[str, tuple[str, str]] = {}  # by their letters, so that no message comes twice
    for count, request in enumerate(REQUESTS, 1):
        while len(rows) < count * EACH:
            text = message(request, chance)
            rows.setdefault(re.sub(r"\W", "", text.lower()), (text, request))
    with FILE.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(["message", "request"])
        writer.writerows(chance.sample(list(rows.values()), len(rows)))


if __name__ == "__main__":
    main()
