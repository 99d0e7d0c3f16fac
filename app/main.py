"""The dashboard's entry point: streamlit run app/main.py"""

from nile.app.navigation import run

run()
