"""Descriptions of the two classes, model-written. They name no topic, so that they serve every one."""

MISINFO = (
    # what it is
    "This is a false claim.",
    "This is fake news.",
    "This is a hoax.",
    "This is misinformation.",
    "A conspiracy theory with no evidence.",
    "An unverified rumor going viral on social media.",
    "A fabricated story meant to mislead people.",
    "A misleading and exaggerated claim.",
    # how it argues
    "They are lying to you and hiding the truth. Wake up!",
    "The government and the media are covering it up.",
    "It was all planned by the elites to control us.",
    "A secret plot has been exposed.",
    "It is a scam and a fraud, do not trust them.",
    "They don't want you to know how dangerous it really is.",
    # how it spreads
    "A viral post claims something shocking happened.",
    "A photo or video shared on social media supposedly shows proof.",
    "Share this before it gets deleted!",
    "A miracle remedy that works instantly.",
    "A famous person supposedly said something outrageous.",
    "Shocking secret revealed, you won't believe it.",
    # how it is sourced
    "Unconfirmed reports claim that something happened.",
    "Anonymous sources say it, but nobody has confirmed it.",
    "Rumor has it that it is secretly true.",
    "Insiders allegedly reveal what really happened.",
    "Breaking: reportedly, according to unnamed sources.",
    "Speculation and gossip without any proof.",
)

RELIABLE = (
    # what it is
    "This is accurate information.",
    "This is a factual news report.",
    "This is an official statement.",
    "This is verified information from a reliable source.",
    "An explanation based on evidence.",
    "A confirmed report from the authorities.",
    "A true story, carefully reported.",
    "A balanced and measured statement.",
    # official and expert voices
    "Officials published an update with the latest figures.",
    "Experts explain what is known so far and what is not.",
    "Here is the guidance and where to find more information.",
    "Researchers published the results of a new study.",
    "Thank you to everyone who is working hard to help.",
    "Answers to frequently asked questions.",
    # reporting
    "A report with data, numbers and sources.",
    "The latest update from the responsible agency.",
    "Read our full report for details.",
    "Practical advice from professionals.",
    "A spokesperson gave a statement at the briefing.",
    "An analysis of the situation and its context.",
    # everyday posts, which claim nothing
    "Someone shares a personal experience from their day.",
    "I am so happy and grateful today.",
    "Our thoughts are with everyone affected.",
    "A personal opinion or a friendly comment.",
    "A light-hearted joke.",
    "An announcement of an upcoming event.",
)
