import "./api.js";

location.replace("label.html");
